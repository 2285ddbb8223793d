#include "runner/check/mutation/mutants.h"

#include "runner/course/survivors.h"
#include "tests/unit/support/unit.h"

static const char CHECKER[] = "void f(int n);\nnamespace checker { void drive() { helper(); f(1); } }";

static void assert_names(const char *source, const char *checker, const char *expected) {
    SCOPED(mutants_free) Mutants mutants = mutants_find(source, checker);
    SCOPED(text_free) Text names = {0};
    VEC_EACH(mutant, &mutants) text_addf(&names, "%s\n", mutant->name);
    assert_string_equal(text_string(&names), expected);
}

// `expected` has what the line becomes in each mutant, with " @ " between them.
static void assert_mutants(const char *line, const char *expected) {
    SCOPED_FREE char *source = xasprintf("void f(int width, int height) {\n    %s\n}\n", line);
    SCOPED(mutants_free) Mutants mutants = mutants_find(source, CHECKER);
    SCOPED(text_free) Text lines = {0};
    VEC_EACH(mutant, &mutants) text_addf(&lines, "%s%s", lines.length ? " @ " : "", mutant->after);
    assert_string_equal(text_string(&lines), expected);
}

static void types_are_narrowed(void **state) {
    (void)state;
    assert_mutants("float sum = 0;", "int sum = 0;");
    assert_mutants("double sum;", "float sum;");
    assert_mutants("unsigned long long sum = 0;", "unsigned sum = 0;");
    assert_mutants("int value = a[i];", "short value = a[i];");
    assert_mutants("x = (size_t)i;", "x = (unsigned)i;");
    assert_mutants("__shared__ float t[8]; t[i] = 0;", "__shared__ int t[8]; t[i] = 0;");
    assert_mutants("int i = threadIdx.x; float *p = q; n = sizeof(double);", "");
    assert_mutants("float ms; g(&ms); float t[8]; g(t);", "");
}

static void only_signatures_that_the_checker_leaves_free_are_narrowed(void **state) {
    (void)state;
    assert_names("long long g(double x, float *p, int n) {\n}\nvoid f(double y) { g(); }", CHECKER,
                 "g: long long g(double x, float *p, int n) { => int g(double x, float *p, int n) {\n"
                 "g: long long g(double x, float *p, int n) { => long long g(float x, float *p, int n) {\n");
}

static void bounds_move_by_one(void **state) {
    (void)state;
    assert_mutants("for (int i = 0; i < n; i += 2) g();",
                   "for (int i = 1; i < n; i += 2) g(); @ for (int i = 0; i <= n; i += 2) g();");
    assert_mutants("x = a[n - 1];", "x = a[n];");
    assert_mutants("k<<<(n + T - 1) / T, T>>>();", "k<<<(n) / T, T>>>();");
    assert_mutants("b = (n + 31) / 32;", "b = (n) / 32;");
}

static void operators_and_indexes_are_swapped(void **state) {
    (void)state;
    assert_mutants("x += min(a, b);", "x = min(a, b); @ x += max(a, b);");
    assert_mutants("x = t[r][c];", "x = t[c][r];");
    assert_mutants("x = threadIdx.y;", "x = threadIdx.x;");
    assert_mutants("i = y * width + x;", "i = y * height + x; @ i = y * width - x;");
    assert_mutants("x = t[i][i]; y = -z; w = 1e-6f; i++; p->q = 0;", "");
}

static void guards_and_synchronisation_are_dropped(void **state) {
    (void)state;
    assert_mutants("if (done) return;", "if (false) return;");
    assert_mutants("if (a && g(b, c) && d) h();", "if (g(b, c) && d) h(); @ if (a && d) h(); @ if (a && g(b, c)) h();");
    assert_mutants("x = inside ? a : 0;", "x = true ? a : 0;");
    assert_mutants("grid.sync();", ";");
    assert_mutants("__threadfence();", "; @ __threadfence_block();");
    assert_mutants("s = cudaStreamSynchronize(q);", "s = cudaSuccess;");
    assert_mutants("atomicAdd(p, 2);", "nonatomicAdd(p, 2);");
    assert_mutants("if (s != cudaSuccess) return s;", "");
    assert_mutants("return cudaDeviceSynchronize();", "return cudaSuccess;");
}

static void what_only_looks_like_an_operator_is_left(void **state) {
    (void)state;
    assert_mutants("k<A<int>, 4><<<1, 2>>>(static_cast<char *>(p));", "");
    assert_mutants("puts(\"a < b\"); /* a < b */ c = '<'; // it's a < b", "");
    assert_mutants("\n#if 0\nx = a < b;\n#endif\n#define M \\\n a < b\n", "");
    assert_mutants("assert(a < b); asm volatile(\"\");", "");
}

static void only_what_the_checker_reaches_is_changed(void **state) {
    (void)state;
    const char *source = "struct S { __device__ bool used() const { return a < b; } };\n"
                         "template <int N = 2> __global__ void __launch_bounds__(32) k() { s.used(); x = a > b; }\n"
                         "void f(int n) { k<<<1, 1>>>(); }\n"
                         "static void helper() {\nx = c < d;\n}\n"
                         "int main() {\nhelper();\nreturn e < g;\n}\n";
    SCOPED(mutants_free) Mutants declared = mutants_find(source, CHECKER), in_header = mutants_find(source, "");
    assert_int_equal(declared.count, 2);
    assert_contains(declared.items[0].name, "used: ");
    assert_contains(declared.items[1].name, "k: ");
    assert_int_equal(in_header.count, 2);
    assert_names(source, "namespace checker { void drive() { call_main({}); } }",
                 "helper: x = c < d; => x = c <= d;\nmain: return e < g; => return e <= g;\n");
}

static void a_name_outlasts_layout_and_tells_repeats_apart(void **state) {
    (void)state;
    const char *names = "f: __syncwarp(); => ;\nf #2: __syncwarp(); => ;\n";
    assert_names("void f() {\n__syncwarp();\n__syncwarp();\n}", CHECKER, names);
    assert_names("\n\nvoid f() {\n\t__syncwarp(); // why\n\n  g();\n  __syncwarp();\n}", CHECKER, names);
}

static void a_mutant_changes_only_its_own_bytes(void **state) {
    (void)state;
    const char *source = "// top\nvoid f() {\n    x = a < b; // why\n}\n";
    SCOPED(mutants_free) Mutants mutants = mutants_find(source, CHECKER);
    SCOPED(text_free) Text changed = {0};
    mutant_apply(&mutants.items[0], source, &changed);
    assert_string_equal(changed.data, "// top\nvoid f() {\n    x = a <= b; // why\n}\n");
    assert_int_equal(mutants.items[0].line, 3);
}

static void text_that_is_cut_short_does_no_harm(void **state) {
    (void)state;
    const char source[] = "void f(int a, int b) { float t[2][2]; if (a<b && t[a][b * a + 1]) /* c */ g((a + 1) / 2); }";
    for (size_t length = 0; length < sizeof source; length++) {
        SCOPED_FREE char *head = xstrndup(source, length), *closed = xasprintf("%s}", head);
        SCOPED(mutants_free) Mutants one = mutants_find(head, head), other = mutants_find(closed, CHECKER);
        assert_int_equal(one.count > 0, length == sizeof source - 1);
        VEC_EACH(mutant, &other) assert_true(mutant->offset + mutant->length <= length);
    }
}

static bool load(const char *text, Survivors *survivors, Error *error) {
    scratch_write("attempts/x/survivors.txt", text);
    return survivors_load(&(Exercise){.name = "x"}, "attempts", survivors, error);
}

static void a_survivor_needs_a_reason(void **state) {
    (void)state;
    SCOPED(survivors_free) Survivors good = {0}, bare = {0}, stray = {0};
    Error error;
    assert_true(load("// Two\n// lines.\n    f: a => b\nf: c => d\n// Other.\nf: e => g", &good, &error));
    assert_string_equal(survivors_find(&good, "f: a => b")->reason, "Two lines.");
    assert_string_equal(survivors_find(&good, "f: c => d")->reason, "Two lines.");
    assert_string_equal(survivors_find(&good, "f: e => g")->reason, "Other.");
    assert_false(load("// Why.\n\nf: a => b\n", &bare, &error));
    assert_contains(error.message, "survivors.txt:3: say why");
    assert_false(load("// Why.\nsurvived x.cu:3\n", &stray, &error));
    assert_contains(error.message, "survivors.txt:2: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_are_narrowed),
        cmocka_unit_test(only_signatures_that_the_checker_leaves_free_are_narrowed),
        cmocka_unit_test(bounds_move_by_one),
        cmocka_unit_test(operators_and_indexes_are_swapped),
        cmocka_unit_test(guards_and_synchronisation_are_dropped),
        cmocka_unit_test(what_only_looks_like_an_operator_is_left),
        cmocka_unit_test(only_what_the_checker_reaches_is_changed),
        cmocka_unit_test(a_name_outlasts_layout_and_tells_repeats_apart),
        cmocka_unit_test(a_mutant_changes_only_its_own_bytes),
        cmocka_unit_test(text_that_is_cut_short_does_no_harm),
        scratch_test(a_survivor_needs_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
