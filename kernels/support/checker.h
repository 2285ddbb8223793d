// The one header that a checker includes. A checker is compiled twice: with WARPBOOK_DRIVER, as host C++ that calls the
// learner's code, and without, as the CUDA program that judges what that code did. See docs/writing-exercises.md.
#pragma once

#if !defined(WARPBOOK_CHECKER)
#error "a checker begins with `#define WARPBOOK_CHECKER 1`, the interface version that it was written for"
#elif WARPBOOK_CHECKER != 1
#error "this checker was written for another version of warpbook, which supports only WARPBOOK_CHECKER 1"
#endif

#include "common/buffer.h"
#include "common/case.h"
#include "common/random.h"
#include "common/text.h"

#ifdef WARPBOOK_DRIVER
#include "driver/driver.h"
#else
#include "judge/compare.cuh"
#include "judge/launches.h"
#include "judge/lines.h"
#include "judge/verdict.h"
#endif
