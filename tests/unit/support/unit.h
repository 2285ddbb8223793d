// What every unit test includes: cmocka, a scratch folder, and assertions on text.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// cmocka 2 deprecates assert_in_range, and cmocka 1 lacks what replaces it.
#ifndef assert_int_in_range
#define assert_int_in_range assert_in_range
#endif

// A cmocka fixture: the test runs in a new empty folder, whose path is its state, and which is removed afterwards.
int scratch_enter(void **state);
int scratch_leave(void **state);
#define scratch_test(function) cmocka_unit_test_setup_teardown(function, scratch_enter, scratch_leave)

// Writes a file, making its folders.
void scratch_write(const char *path, const char *content);

void assert_contains_at(const char *text, const char *part, const char *file, int line);
#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
