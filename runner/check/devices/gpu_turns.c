#include "runner/check/devices/gpu_turns.h"

#define VISIBLE "CUDA_VISIBLE_DEVICES"
#define QUEUE_FILE "/tmp/warpbook-gpu-turns"
enum { LONGEST_TURN_SECONDS = 180 };

static void show_wait(size_t ahead, void *check) {
    check_stage(check, STAGE_WAIT, "waiting for the GPU, %zu ahead of you", ahead);
}

// CUDA numbers the visible cards in the order that the variable lists them, so this never leaves that list.
static void narrow(GpuTurn *turn, int number) {
    SCOPED(strings_free) Strings listed = {0};
    turn->narrowed = true;
    turn->visible = string_copy(getenv(VISIBLE));
    if (turn->visible) strings_split(&listed, turn->visible, ",");
    for (int i = 0; !turn->visible && i <= number; i++) strings_addf(&listed, "%d", i);
    if (listed.items && (size_t)number < listed.count) setenv(VISIBLE, listed.items[number], 1);
}

void gpu_turn_take(Check *check, const TargetDevice *target, GpuTurn *turn) {
    *turn = (GpuTurn){.turn.descriptor = -1};
    const char *file = getenv("WARPBOOK_GPU_TURNS");
    if (!target->cards.count || string_equal(file, "off")) return;
    SCOPED(strings_free) Strings names = {0};
    for (int i = 0; i < target->cards.count; i++) strings_add(&names, target->cards.items[i].identity);
    TurnRequest request = {file && *file ? file : QUEUE_FILE, &names, LONGEST_TURN_SECONDS, show_wait, check};
    Error error;
    double started = clock_seconds();
    if (!turn_take(&request, &turn->turn, &error)) {
        check_note(check, "the GPU was used without taking turns: %s", error.message);
    } else if (names.count > 1) {
        narrow(turn, target->cards.items[turn->turn.device].number);
    }
    if (turn->turn.waited) check_time(check, "gpu-wait", started);
    if (clock_seconds() - started >= 1)
        check_note(check, "waited %.0f s for a turn on the GPU, which no time limit counts", clock_seconds() - started);
}

void gpu_turn_end(GpuTurn *turn) {
    turn_end(&turn->turn);
    if (turn->narrowed && turn->visible) setenv(VISIBLE, turn->visible, 1);
    if (turn->narrowed && !turn->visible) unsetenv(VISIBLE);
    free(turn->visible);
}
