// The traces among a report's records, read from JSON.
#pragma once

#include <jansson.h>

#include "runner/pictures/figure.h"

Traces stored_traces_read(const json_t *records);
void stored_traces_free(Traces *traces);
