// What the simulator wrote during one run.
#pragma once

#include "runner/report/report.h"

typedef struct {
    Findings findings;  // each in its last version, in order of id
    json_t *others;     // an array of the records that are neither findings nor the end
    char *stopped;      // the code of the finding for which the simulator ended the program, or NULL
    bool out_of_memory; // it ended the program because the machine had no more
} Records;

void records_parse(const char *text, size_t length, Records *records);
void records_free(Records *records);
