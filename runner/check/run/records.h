// What the simulator wrote during one run.
#pragma once

#include "runner/report/report.h"

typedef struct {
    Findings findings; // each in its last version, in order of id
    RunRecords others; // those that are neither findings nor the end
    EndRecord end;
} Records;

void records_parse(const char *text, size_t length, Records *records);
void records_free(Records *records);
