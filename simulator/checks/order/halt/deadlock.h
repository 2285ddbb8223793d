// deadlock: every resident thread waits, at a barrier or for memory that nothing will change.
#pragma once

#include "simulator/findings/finding.h"

// False when no thread is waiting for another. A wait that `is_bounded` will give up by itself.
bool deadlock_report(FindingLog *findings, const Halt *halt, bool is_bounded);
