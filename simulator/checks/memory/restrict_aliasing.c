#include "simulator/checks/checks.h"

void restrict_aliasing_check_start(FindingLog *findings) {
    (void)findings;
}
