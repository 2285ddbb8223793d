// Damaged PTX gets a message from the parser or an unsupported instruction from the decoder, and never a crash.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/map.h"
#include "base/text.h"
#include "simulator/machine/device_runtime/builtin.h"
#include "simulator/program/program.h"
#include "simulator/ptx/module.h"

enum { DAMAGED_COPIES = 3000 };

static Executable executable = {.builtin_named = builtin_named};

static const char SAMPLE[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".extern .func (.param .b32 r) vprintf (.param .b64 a, .param .b64 b);\n"
    ".global .align 4 .b8 table[8] = {1, 2, 3, 4};\n.global .u64 pointer = generic(table)+4;\n"
    ".func (.param .b32 r) down (.param .align 4 .b8 n[8]) {\n"
    ".reg .b32 %r<4>; .reg .pred %p; ld.param.v2.u32 {%r1, %r2}, [n]; setp.eq.s32 %p, %r1, 0; @%p bra END;\n"
    "{ .param .align 4 .b8 a[8]; .param .b32 b; st.param.b8 [a+1], %r2; call.uni (b), down, (a); ld.param.b32 %r1, "
    "[b]; }\n"
    "END: st.param.b32 [r], %r1; ret; }\n"
    ".visible .entry KERNEL (.param .u64 out) .maxntid 64, 1, 1 {\n"
    ".local .align 8 .b8 depot[16]; .shared .align 4 .b8 tile[64];\n"
    ".reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<3>; .reg .pred %p<2>;\n"
    ".loc 1 3 1\nld.param.u64 %rd1, [out]; mov.u32 %r1, %tid.x; mov.u64 %rd2, depot; mov.b64 {%r2, %r3}, %rd1;\n"
    "LOOP: mul.f32 %f1, %f2, 0f3F800000; add.f32 %f2, %f1, 1.5; st.shared.f32 [tile+4], %f2; bar.sync 0;\n"
    "shfl.sync.down.b32 %r2|%p1, %r1, (1 << 2), 31, -1; atom.global.add.u32 %r3, [%rd1+-4], %r2; @!%p1 bra LOOP;\n"
    "{ .param .align 4 .b8 a[8]; .param .b32 b; st.param.b32 [a], %r3; call (b), down, (a); }\n"
    "{ .param .b64 a; .param .b64 b; .param .b32 c; st.param.b64 [b], 0; call (c), vprintf, (a, b); }\n"
    "TABLE: .branchtargets LOOP, DONE; brx.idx %r1, TABLE; DONE: ret; }\n.file 1 \"sample.cu\"\n";

// Gives the sample's kernel a name of its own, loads it, and decodes it if it parses.
static const Program *decode(Text *ptx, unsigned number, Error *error) {
    char name[8];
    snprintf(name, sizeof name, "k%05u", number % 100000);
    char *spot = strstr(ptx->data, "KERNEL");
    if (spot) memcpy(spot, name, strlen("KERNEL"));
    Kernel *kernel =
        executable_add_module(&executable, ptx->data, ptx->length, error) ? executable_kernel(&executable, name) : NULL;
    return kernel ? kernel_program(kernel) : NULL;
}

static unsigned count_unsupported(const Program *program) {
    unsigned count = 0;
    VEC_EACH(instruction, &program->code) count += instruction->opcode == OP_UNSUPPORTED;
    return count;
}

static void decodes_the_sample_whole(void **state) {
    (void)state;
    Text ptx = {0};
    Error error;
    text_add(&ptx, SAMPLE);
    const Program *program = decode(&ptx, 0, &error);
    assert_non_null(program);
    assert_int_equal(count_unsupported(program), 0);
    assert_int_equal(program->static_shared, 64);
    text_free(&ptx);
}

static void names_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"", "PTX line 1: expected `.version`, but the text ends"},
        {".version 8.0\n.entry k() {\nret\n}", "PTX line 4: expected a number, but found `}`"},
        {".version 8.0\n.global .b8 a[1] = {1, 2};", "PTX line 2: a has too many values"},
        {".version 8.0\n\x01", "PTX line 2: byte 0x01 has no place in PTX"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error;
        assert_null(ptx_parse(CASES[i][0], strlen(CASES[i][0]), &error));
        assert_string_equal(error.message, CASES[i][1]);
    }
}

// Replaces a short run of the sample with another, or with nothing.
static void survives_damage(void **state) {
    (void)state;
    unsigned refused = 0, unsupported = 0;
    for (unsigned seed = 1; seed <= DAMAGED_COPIES; seed++) {
        size_t length = sizeof SAMPLE - 1, at = hash_mix(seed, 1) % (length - 8),
               from = hash_mix(seed, 2) % (length - 8);
        Text ptx = {0};
        text_add_bytes(&ptx, SAMPLE, at);
        text_add_bytes(&ptx, SAMPLE + from, hash_mix(seed, 3) % 5);
        text_add(&ptx, SAMPLE + at + hash_mix(seed, 4) % 8);
        Error error = {""};
        const Program *program = decode(&ptx, seed, &error);
        refused += string_starts_with(error.message, "PTX line ");
        unsupported += program && count_unsupported(program);
        text_free(&ptx);
    }
    assert_true(refused > DAMAGED_COPIES / 10 && unsupported > DAMAGED_COPIES / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(decodes_the_sample_whole),
                                       cmocka_unit_test(names_the_line_and_the_cause),
                                       cmocka_unit_test(survives_damage)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    executable_free(&executable);
    return failures;
}
