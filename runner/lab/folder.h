// A lab's folder, from the staff's side: who may do what in it, and changing its plan.
//
// Learners can read lab.json. They can add files to drop/ but not list it, and it is sticky, so each can reach only the
// files whose random names they chose, and the system says who wrote each.
#pragma once

#include "runner/lab/plan.h"

// Makes the folder and drop/, and proves that the file system keeps owners and modes. `assistants` is a group's name,
// or NULL. What would only keep some learners out is added to `warnings`.
bool folder_prepare_lab(const char *folder, const char *assistants, Strings *warnings, Error *error);
// Adds a warning if other accounts cannot get to this path. `what` is such as "the course".
void folder_check_reach(const char *path, const char *what, Strings *warnings);
// Lets learners write to drop/, or stops them.
bool folder_admit(const char *folder, bool admit, Error *error);
bool folder_has_plan(const char *folder);
bool folder_read_plan(const char *folder, LabPlan *plan, Error *error);

typedef bool PlanChange(LabPlan *plan, void *context, Error *error);

// Reads, changes and writes the plan while other staff wait. Where there is none yet, the change gets an empty one.
bool folder_change_plan(const char *folder, PlanChange *change, void *context, Error *error);
