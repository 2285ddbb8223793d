#include "runner/build/trim/trim.h"

#include <string.h>

#include "tests/unit/support/unit.h"

#define SYSTEM "# 1 \"/usr/include/library.h\" 1 3 4\n"
#define OWN "\n# 1 \"own.cu\"\n"

// Checks on the way that trimming only ever turns characters into spaces.
static char *trimmed(const char *source) {
    Text text = {0};
    text_add(&text, source);
    trim_text(&text, &(Strings){.items = (char *[]){"/opt/cuda"}, .count = 1});
    assert_int_equal(text.length, strlen(source));
    for (size_t i = 0; i < text.length; i++)
        assert_true(text.data[i] == source[i] || (text.data[i] == ' ' && source[i] != '\n'));
    return text_take(&text);
}

typedef enum { GONE, WHOLE, TORN } Fate;

static Fate fate_of(const char *before, const char *declaration, const char *program) {
    char *source = xasprintf(SYSTEM "%s\n%s\nint unused();" OWN "%s", before, declaration, program);
    char *result = trimmed(source);
    const char *place = result + strlen(SYSTEM) + strlen(before) + 1;
    size_t length = strlen(declaration);
    Fate fate = strspn(place, " \n") >= length ? GONE : !strncmp(place, declaration, length) ? WHOLE : TORN;
    assert_contains(result, program);
    free(result);
    free(source);
    return fate;
}

static void a_declaration_stays_just_when_its_name_is_spelt(void **state) {
    (void)state;
    static const char *const declarations[] = {
        "int name(int);",
        "extern \"C\" __attribute__((host)) struct tm *name(const char *, ...) noexcept(true) __asm__(\"other\");",
        "static inline int name() { return '}' + sizeof(\"\\\";}\") + 1'000 + sizeof(R\"x(\"})\")x\"); }",
        "template <class T, bool = (1 > 2)> typename when<T::size >= 3, pair<T, T>>::type name(T) { return {}; }",
        "template <class T> auto name(T value) -> decltype(value < value) { return value < value; }",
        "[[nodiscard]] constexpr int name() try { return 1; } catch (...) { return 0; }",
        "template <class T> name<T>::name(int a) : first{a}, second{a} {}",
        "template <class T> name<T>::~name() {}",
        "template <class T> T name<T>::inner::value = {};",
        "struct __attribute__((aligned(8))) name final : base<sizeof(int)> { int member; };",
        "template <> struct name<int> { enum { value = 1 }; };",
        "union name;",
        "static Result name(std::size_t size);",
        "static Result name(Stream *, Flags);",
        "static void name(Pair *place, Pair value);",
        "extern Result name(Flags);",
        "template <class T> struct name { static inline Init starter; };",
        "template <> inline constexpr bool name<int> = true;",
        "extern template class name<char>;",
        "template <class T> inline constexpr bool name = true;",
        "template <class T> name(T) -> name<T>;",
        "template <class T> using name = T *;",
        "using ::name;",
        "typedef unsigned long name;",
        "template <class T> struct name {} __attribute__((deprecated));",
        "enum class name : char { LOW, HIGH };",
        "inline constexpr Swapper name{};",
        "inline constexpr struct Swapper { int member; } name = {};",
        "inline constexpr struct name { int member; } swapper{};",
        "inline constexpr name name::first(Order::first);",
        "template <class T> concept name = small<T> && requires(T t) { { t + t } -> same<T>; };",
        "template <class T> requires small<T> && (sizeof(T) > 1) || ns::odd<T> struct name<T *> {};",
        "template <class T> requires requires(T t) { t; } void name(T) {}",
        "template <class T> requires small<T> && requires { T(); } constexpr bool name<T> = true;",
        "template <class T> void name(T) requires requires { T(); } || requires(T t) { -t; } {}",
        "template <class T> auto name(T) noexcept -> int requires(sizeof(T) > 1) { return 1; }",
        "template <class T> name<T>::name(T t) requires small<T> : first{t} {}",
    };
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        if (fate_of("", declarations[i], "int main() {}") != GONE) fail_msg("kept: %s", declarations[i]);
        if (fate_of("", declarations[i], "int main() { name; }") != WHOLE) fail_msg("lost: %s", declarations[i]);
        if (fate_of("inline void caller() { name; }", declarations[i], "int main() { caller(); }") != WHOLE)
            fail_msg("lost behind a call: %s", declarations[i]);
    }
}

static void what_can_matter_unnamed_always_stays(void **state) {
    (void)state;
    static const char *const declarations[] = {
        "static Init starter;",
        "static Init starter(1);",
        "static Init starter(registry, \"name\");",
        "inline Init starter(new Handler);",
        "static Init starter(ROWS * COLUMNS);",
        "static Init starter(int(3));",
        "struct Registry { static inline Init starter; };",
        "template <> Init Registry<int>::starter = enrol();",
        "template <class T> __underlying_type(T) const &overload(T);",
        "struct Init { Init(); } starter;",
        "struct Init starter;",
        "int (*handler)(int);",
        "extern int (isalpha)(int);",
        "int first(void), second(void);",
        "int linked_from_elsewhere() { return 1; }",
        "__attribute__((constructor)) static void start() {}",
        "struct __nv_marker {};",
        "enum Colour { RED };",
        "typedef enum { RED } Colour;",
        "typedef int One, Two;",
        "using namespace std;",
        "using std::operator+;",
        "template class vector<int>;",
        "void *operator new(unsigned long, void *);",
        "constexpr int operator\"\"_km(unsigned long long) { return 1; }",
        "template <class T> bool operator!=(const T &, const T &);",
        "static_assert(sizeof(int) == 4);",
        "template <class T> void box<T>::take() && requires(small<T>) {} void overload(int);",
        "struct Init {} __attribute__((packed)) starter;",
        "constexpr Size first{}, second{};",
        "__attribute__((device)) constexpr Size in_the_ptx{};",
        "constexpr struct Size {} first{}, second{};",
        "inline Init starter{};",
        "template <int N> when<N < 3> small() {}",
        "#pragma omp declare simd\nint vectorised(int);",
    };
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        if (fate_of("", declarations[i], "int main() {}") != WHOLE) fail_msg("lost: %s", declarations[i]);
}

static void an_operator_goes_with_its_class(void **state) {
    (void)state;
    static const char *const operators[] = {
        "template <class T> bool operator<(int, const box<T> &) { return true; }",
        "template <class T> bool std::operator==(const std::box<T> &, int) { return true; }",
        "template <class T> bool box<T>::operator()(int) { return true; }",
    };
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        assert_int_equal(fate_of("template <class> struct box;", operators[i], "int main() {}"), GONE);
        assert_int_equal(fate_of("template <class> struct box;", operators[i], "box<int> *b;"), WHOLE);
    }
}

static void the_language_spells_some_names_itself(void **state) {
    (void)state;
    const char *size = "template <class> struct tuple_size;";
    assert_int_equal(fate_of("", size, "void f() { auto a = b[0]; }"), GONE);
    assert_int_equal(fate_of("", size, "void f() { auto const &[a] = b; }"), WHOLE);
    assert_int_equal(fate_of("", size, "void f() {\n#pragma unroll tuple_size<T>::value\nfor (;;);}"), WHOLE);
    assert_int_equal(fate_of("", "float tanf(float);", "float f = __builtin_tanf(1);"), WHOLE);
    assert_int_equal(fate_of("", "template <class> class initializer_list;", "auto list = {1};"), WHOLE);
    assert_int_equal(fate_of("", "class strong_ordering {};", "bool b = 1 <= 2;"), GONE);
    assert_int_equal(fate_of("", "class strong_ordering {};", "auto order = 1 <=> 2;"), WHOLE);
}

static void the_toolkits_host_maths_may_call_the_c_librarys(void **state) {
    (void)state;
    assert_int_equal(fate_of("", "extern double sinpi(double) noexcept(true);", "int main() {}"), WHOLE);
    assert_int_equal(fate_of("", "extern double cospi(double) noexcept(true);", "int main() {}"), WHOLE);
    assert_int_equal(fate_of("", "extern double rsqrt(double) noexcept(true);", "int main() {}"), WHOLE);
    assert_int_equal(fate_of("", "extern double tanpi(double) noexcept(true);", "int main() {}"), GONE);
}

static void a_constrained_function_leaves_its_neighbour_alone(void **state) {
    (void)state;
    const char *before = "template <class T> void idle(T) requires(small<T>) {}\n"
                         "template <class T> void idle(T *) requires requires { T(); } {}";
    assert_int_equal(fate_of(before, "void wanted(int);", "int main() { wanted(1); }"), WHOLE);
    assert_int_equal(fate_of(before, "void wanted(int);", "int main() { idle(1); }"), GONE);
}

static void only_libraries_are_trimmed(void **state) {
    (void)state;
    char *result = trimmed("# 1 \"/opt/cuda/include/a.h\" 1\nnamespace a { extern \"C\" { int toolkits(); } }\n"
                           "# 1 \"/opt/cuda-lab/b.h\" 1\nint instructors();\n"
                           "# 1 \"own.cu\" 3 4\nint from_a_system_macro();\n" SYSTEM "int begun(" OWN "int);");
    assert_null(strstr(result, "toolkits"));
    assert_contains(result, "namespace a { extern \"C\" {                 } }");
    assert_contains(result, "instructors");
    assert_contains(result, "from_a_system_macro");
    assert_contains(result, "begun");
    free(result);
}

static void pragmas_go_with_their_code_unless_they_set_a_state(void **state) {
    (void)state;
    char *result = trimmed(SYSTEM "#pragma GCC diagnostic push\n#pragma nv_exec_check_disable\ninline void f() {\n"
                                  "#pragma unroll\nfor (;;)\n#pragma GCC unroll 4\nfor (;;);\n"
                                  "# 9 \"/usr/include/library.h\" 3\n#pragma nv_diag_default 1\n}");
    assert_null(strstr(result, "nv_exec_check_disable"));
    assert_null(strstr(result, "unroll"));
    assert_contains(result, "#pragma GCC diagnostic push\n");
    assert_contains(result, "\n# 9 \"/usr/include/library.h\" 3\n#pragma nv_diag_default 1\n");
    free(result);
}

static void a_literal_in_a_directive_ends_with_its_line(void **state) {
    (void)state;
    // Reading each of these to the end of the text would take hours.
    Text text = {0};
    for (int i = 0; i < 1000000; i++) text_add(&text, "#R\"(\n");
    text_add(&text, SYSTEM "int first(); int unused();");
    trim_text(&text, &(Strings){0});
    assert_null(strstr(text.data, "unused"));
    text_free(&text);
}

static void a_macro_before_a_header_calls_for_whole_headers(void **state) {
    (void)state;
    const Strings none = {0}, defining = {.items = (char *[]){"-D", "T=float"}, .count = 2};
    assert_false(trim_could_hide_errors("#include <a>\n#define N 4\n// #include <b>", &none));
    assert_true(trim_could_hide_errors("  # define N 4\r\n\n#include<a>", &none));
    assert_true(trim_could_hide_errors("", &defining));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_declaration_stays_just_when_its_name_is_spelt),
        cmocka_unit_test(what_can_matter_unnamed_always_stays),
        cmocka_unit_test(an_operator_goes_with_its_class),
        cmocka_unit_test(the_language_spells_some_names_itself),
        cmocka_unit_test(the_toolkits_host_maths_may_call_the_c_librarys),
        cmocka_unit_test(a_constrained_function_leaves_its_neighbour_alone),
        cmocka_unit_test(only_libraries_are_trimmed),
        cmocka_unit_test(pragmas_go_with_their_code_unless_they_set_a_state),
        cmocka_unit_test(a_literal_in_a_directive_ends_with_its_line),
        cmocka_unit_test(a_macro_before_a_header_calls_for_whole_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
