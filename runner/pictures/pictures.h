// Pictures of the learner's own run, drawn from the simulator's trace records in a Report: see CheckRequest.pictures.
#pragma once

#include "protocol/traces.h"
#include "runner/report/report.h"
#include "runner/text/styled.h"

#define PICTURE_NAMES "elements|blocks|race|traffic|pools"

const char *picture_name(PictureKind kind);
bool picture_parse(const char *name, PictureKind *kind, Error *error);

// What a report has pictures of. It borrows the report.
typedef struct {
    const Report *report;
    const char *case_name;            // of a check: the case of the first finding, or else a small one; otherwise NULL
    PictureKind kinds[PICTURE_KINDS]; // the one that explains the first finding comes first
    size_t count;
} Pictures;

Pictures pictures_find(const Report *report);
// One sentence on what they show, or on why there are none.
void pictures_introduce(const Pictures *pictures, int width, Lines *lines);
// For a kind that the report lacks, it says what would be needed.
void pictures_draw(const Pictures *pictures, PictureKind kind, int width, Lines *lines);
// The introduction and these kinds, a bit for each; with 0, all that there are.
void pictures_present(const Report *report, unsigned kinds, int width, Lines *lines);
