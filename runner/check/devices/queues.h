// How much of a card a checker's driver needs: more than one of its work queues, or all of it to itself.
#pragma once

#include "runner/check/state.h"

// True when it shows no sign of streams, graphs, events or launches from kernels. Its work then runs in one order, on
// any number of queues, and it times nothing by the card's clock.
bool queues_one_is_enough(const Check *check, const ProgramBuild *program);
// True when, besides, it would not notice the memory that another process takes as it starts.
bool queues_can_share_card(const Check *check, const ProgramBuild *program);
