// A lab as its learners see it.
#pragma once

#include "runner/lab/membership.h"
#include "runner/text/styled.h"

// One line: which lab, the time left, a request for help, and whether it is in reach.
void present_membership(const Membership *membership, Line *line);
void present_lab_message(const PlanMessage *message, Style style, int width, Lines *lines);
// That line, what is wrong, what is shared, and every message.
void present_lab(const Membership *membership, int width, Lines *lines);
void present_sharing(const Membership *membership, int width, Lines *lines);
