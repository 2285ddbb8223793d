#include "simulator/checks/checks.h"

void shared_aliasing_check_start(FindingLog *findings) {
    (void)findings;
}
