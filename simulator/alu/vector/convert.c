// Conversions between integers, singles and doubles.
#include "simulator/alu/vector/loops.h"

// These take a whole number, and saturate. The cast sees only what is in range.
INLINED S32 single_to_s32(float whole) {
    S32 within = (S32)(fabsf(whole) < 0x1p31F ? whole : 0);
    return whole >= 0x1p31F ? INT32_MAX : whole <= -0x1p31F ? INT32_MIN : within;
}

INLINED U32 single_to_u32(float whole) {
    U32 within = (U32)((whole > 0) & (whole < 0x1p32F) ? whole : 0);
    return whole >= 0x1p32F ? UINT32_MAX : within;
}

// For the conversions that are too seldom out of range to saturate here.
#define WITHIN(name, Result, Source, round, lowest, beyond) \
    UNLESS(name, Result, Source, (Result)((round(a) >= (lowest)) & (round(a) < (beyond)) ? round(a) : 0), \
           !((round(a) >= (lowest)) & (round(a) < (beyond))))

// clang-format off
// A tiny source is rare wherever ftz would change the result, so one loop serves with and without it.
#define WHOLE_CONVERSIONS(suffix, round_single, round_double) \
    UNLESS(f32_to_s32_##suffix, S32, float, single_to_s32(round_single(a)), is_tiny(a)) \
    UNLESS(f32_to_u32_##suffix, U32, float, single_to_u32(round_single(a)), is_tiny(a)) \
    USUALLY(f32_##suffix, float, float, round_single(a), is_tiny(a)) \
    WITHIN(f64_to_s32_##suffix, S32, double, round_double, -0x1p31, 0x1p31) \
    WITHIN(f64_to_s64_##suffix, S64, double, round_double, -0x1p63, 0x1p63) \
    DOUBLE(f64_##suffix, round_double(a))

WHOLE_CONVERSIONS(rni, rintf, rint)
WHOLE_CONVERSIONS(rzi, truncf, trunc)
WHOLE_CONVERSIONS(rmi, floorf, floor)
WHOLE_CONVERSIONS(rpi, ceilf, ceil)
WITHIN(f32_to_u16, U32, float, truncf, 0, 0x1p16F)
WITHIN(f32_to_s16, S32, float, truncf, -0x1p15F, 0x1p15F)
WITHIN(f32_to_u64, U64, float, truncf, 0, 0x1p64F)
WITHIN(f32_to_s64, S64, float, truncf, -0x1p63F, 0x1p63F)
WITHIN(f64_to_u32, U32, double, trunc, 0, 0x1p32)
WITHIN(f64_to_u64, U64, double, trunc, 0, 0x1p64)

CONVERT(widen_u32, U64, U32, a)
CONVERT(widen_s32, S64, S32, a)
CONVERT(narrow_64, U32, U64, a)
MAP(extend_u16, U32, (uint16_t)a)
MAP(extend_s16, U32, (S32)(a << 16) >> 16)
MAP(extend_u8, U32, (uint8_t)a)
MAP(extend_s8, U32, (S32)(a << 24) >> 24)

#define REAL_CONVERSIONS(suffix, Type) \
    CONVERT(u16_to_##suffix, Type, S32, a & 0xffff) \
    CONVERT(s16_to_##suffix, Type, U32, (S32)(a << 16) >> 16) \
    CONVERT(u32_to_##suffix, Type, U32, a) \
    CONVERT(s32_to_##suffix, Type, S32, a) \
    CONVERT(u64_to_##suffix, Type, U64, a) \
    CONVERT(s64_to_##suffix, Type, S64, a)

REAL_CONVERSIONS(f32, float)
REAL_CONVERSIONS(f64, double)
CONVERT(f32_to_f64, double, float, a)
USUALLY(f32_to_f64_ftz, double, float, flushed(a), false)
USUALLY(f64_to_f32, float, double, (float)a, false)
USUALLY(f64_to_f32_ftz, float, double, (float)a, is_tiny(values[lane]))
SINGLE(saturate_f32, a > 1 ? 1 : a > 0 ? a : 0)
SINGLE(saturate_ftz, a > 1 ? 1 : a >= FLT_MIN ? a : 0)

#define WHOLE_ROWS(suffix, rounding) \
    {"cvt", rounding, {TYPE(S32), TYPE(F32)}, f32_to_s32_##suffix, MOD(FTZ)}, \
    {"cvt", rounding, {TYPE(U32), TYPE(F32)}, f32_to_u32_##suffix, MOD(FTZ)}, \
    {"cvt", rounding, {TYPE(F32), TYPE(F32)}, f32_##suffix, MOD(FTZ)}, \
    {"cvt", rounding, {TYPE(S32), TYPE(F64)}, .run = f64_to_s32_##suffix}, \
    {"cvt", rounding, {TYPE(S64), TYPE(F64)}, .run = f64_to_s64_##suffix}, \
    {"cvt", rounding, {TYPE(F64), TYPE(F64)}, .run = f64_##suffix}

#define REAL_ROWS(suffix, types) \
    {"cvt", 0, {types, TYPE(U16)}, .run = u16_to_##suffix}, {"cvt", 0, {types, TYPE(S16)}, .run = s16_to_##suffix}, \
    {"cvt", 0, {types, TYPE(U32)}, .run = u32_to_##suffix}, {"cvt", 0, {types, TYPE(S32)}, .run = s32_to_##suffix}, \
    {"cvt", 0, {types, TYPE(U64)}, .run = u64_to_##suffix}, {"cvt", 0, {types, TYPE(S64)}, .run = s64_to_##suffix}

enum { UP_TO_32 = SHORT | INT32 };

const VectorLoop alu_convert_loops[] = {
    {"mov", 0, {TYPE(B16) | TYPE(U16)}, .run = extend_u16},
    {"cvt", 0, {INT64, TYPE(U32)}, .run = widen_u32}, {"cvt", 0, {INT64, TYPE(S32)}, .run = widen_s32},
    {"cvt", 0, {INT32, INT64}, .run = narrow_64},
    {"cvt", 0, {INT32, TYPE(U16)}, .run = extend_u16}, {"cvt", 0, {TYPE(U16), UP_TO_32}, .run = extend_u16},
    {"cvt", 0, {INT32, TYPE(S16)}, .run = extend_s16}, {"cvt", 0, {TYPE(S16), UP_TO_32}, .run = extend_s16},
    {"cvt", 0, {UP_TO_32, TYPE(U8)}, .run = extend_u8}, {"cvt", 0, {TYPE(U8), UP_TO_32}, .run = extend_u8},
    {"cvt", 0, {INT32 | TYPE(S16), TYPE(S8)}, .run = extend_s8}, {"cvt", 0, {TYPE(S8), UP_TO_32}, .run = extend_s8},
    REAL_ROWS(f32, TYPE(F32)), REAL_ROWS(f64, TYPE(F64)),
    WHOLE_ROWS(rni, MOD(RNI)), WHOLE_ROWS(rzi, MOD(RZI)), WHOLE_ROWS(rmi, MOD(RMI)), WHOLE_ROWS(rpi, MOD(RPI)),
    {"cvt", MOD(RZI), {TYPE(U16), TYPE(F32)}, f32_to_u16, MOD(FTZ)},
    {"cvt", MOD(RZI), {TYPE(S16), TYPE(F32)}, f32_to_s16, MOD(FTZ)},
    {"cvt", MOD(RZI), {TYPE(U64), TYPE(F32)}, f32_to_u64, MOD(FTZ)},
    {"cvt", MOD(RZI), {TYPE(S64), TYPE(F32)}, f32_to_s64, MOD(FTZ)},
    {"cvt", MOD(RZI), {TYPE(U32), TYPE(F64)}, .run = f64_to_u32}, {"cvt", MOD(RZI), {TYPE(U64), TYPE(F64)}, .run = f64_to_u64},
    {"cvt", 0, {TYPE(F64), TYPE(F32)}, .run = f32_to_f64}, {"cvt", MOD(FTZ), {TYPE(F64), TYPE(F32)}, .run = f32_to_f64_ftz},
    {"cvt", 0, {TYPE(F32), TYPE(F64)}, .run = f64_to_f32}, {"cvt", MOD(FTZ), {TYPE(F32), TYPE(F64)}, .run = f64_to_f32_ftz},
    {"cvt", MOD(SAT), {TYPE(F32), TYPE(F32)}, .run = saturate_f32},
    {"cvt", MOD(SAT) | MOD(FTZ), {TYPE(F32), TYPE(F32)}, .run = saturate_ftz},
    {0},
};
// clang-format on
