// A warp's 32 lanes, and the loops over them.
#pragma once

#include <stdint.h>

enum { WARP_SIZE = 32 };

typedef uint32_t LaneMask;
#define FULL_MASK UINT32_MAX
#define LANE_BIT(lane) ((LaneMask)1 << (lane))

static inline unsigned lanes_first(LaneMask lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned lanes_count(LaneMask lanes) {
    return (unsigned)__builtin_popcount(lanes);
}

// Visits the lanes of a mask, lowest first.
#define EACH_LANE(lane, mask) \
    for (LaneMask lane##_left = (mask), lane; lane##_left && (lane = lanes_first(lane##_left), 1); \
         lane##_left &= lane##_left - 1)

// Visits all lanes in a loop that the compiler may vectorise: no lane may read what another writes.
#ifdef __clang__
#define ALL_LANES(lane) for (unsigned lane = 0; lane < WARP_SIZE; lane++)
#else
#define ALL_LANES(lane) _Pragma("GCC ivdep") for (unsigned lane = 0; lane < WARP_SIZE; lane++)
#endif

// Compiles a hot function a second time for processors with wide vectors; the loader picks one.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
// For the parts of such a function, which would otherwise be compiled only for narrow vectors.
#define INLINED static inline __attribute__((always_inline))
