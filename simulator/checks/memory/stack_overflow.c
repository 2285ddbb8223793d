#include "simulator/checks/checks.h"

void stack_overflow_check_start(FindingLog *findings) {
    (void)findings;
}
