#include "runner/os/locks/turns.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/support/unit.h"

// Children write here: how many are ahead when they start to wait, and then their letter when their turn comes.
static int news[2];

static void say(char byte) {
    if (write(news[1], &byte, 1) != 1) _exit(1);
}

static void hear(char expected) {
    char byte = 0;
    assert_int_equal(read(news[0], &byte, 1), 1);
    assert_int_equal(byte, expected);
}

static void say_first_wait(size_t ahead, void *said) {
    if (!*(bool *)said) say((char)('0' + ahead));
    *(bool *)said = true;
}

static Turn take(const char *names, double longest_seconds) {
    Strings devices = {0};
    strings_split(&devices, names, " ");
    Turn turn;
    Error error;
    assert_true(
        turn_take(&(TurnRequest){"turns", &devices, longest_seconds, say_first_wait, &(bool){false}}, &turn, &error));
    strings_free(&devices);
    return turn;
}

static pid_t queue_up(char letter, char ahead) {
    pid_t child = fork();
    if (child == 0) {
        take("card", 3600);
        say(letter);
        _exit(0);
    }
    hear(ahead);
    return child;
}

static void turns_come_in_order_of_arrival(void **state) {
    (void)state;
    Turn first = take("card", 3600);
    assert_false(first.waited);
    for (char i = 0; i < 4; i++) queue_up((char)('a' + i), (char)('1' + i));
    turn_end(&first);
    for (char i = 0; i < 4; i++) hear((char)('a' + i));
    while (wait(NULL) > 0) {
    }
}

static void every_device_is_used(void **state) {
    (void)state;
    Turn first = take("left right", 3600), second = take("left right", 3600);
    assert_int_equal(first.device, 0);
    assert_int_equal(second.device, 1);
    turn_end(&second);
    Turn third = take("right", 3600);
    assert_false(second.waited || third.waited);
    turn_end(&third);
    turn_end(&first);
}

static void a_stopped_waiter_is_passed_over_and_served_later(void **state) {
    (void)state;
    Turn first = take("card", 3600);
    pid_t stopped = queue_up('a', '1');
    kill(stopped, SIGSTOP);
    waitpid(stopped, NULL, WUNTRACED);
    queue_up('b', '2');
    turn_end(&first);
    hear('b');
    kill(stopped, SIGCONT);
    hear('a');
    while (wait(NULL) > 0) {
    }
}

static void a_turn_cannot_last_for_ever(void **state) {
    (void)state;
    Turn first = take("card", 3600), second = take("card", 0.05);
    assert_true(second.descriptor >= 0);
    turn_end(&second);
    turn_end(&first);
}

int main(void) {
    if (pipe(news) != 0) return 1;
    const struct CMUnitTest tests[] = {
        scratch_test(turns_come_in_order_of_arrival),
        scratch_test(every_device_is_used),
        scratch_test(a_stopped_waiter_is_passed_over_and_served_later),
        scratch_test(a_turn_cannot_last_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
