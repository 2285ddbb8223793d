#include "runner/check/toolkit/card.h"

#include "runner/os/process/process.h"

// The oldest that each major version runs on. Within one, a newer toolkit's machine code runs on an older driver.
static const Card OLDEST_FOR_12 = {.architecture = 50, .driver = 525};
static const Card OLDEST_FOR_13 = {.architecture = 75, .driver = 580};

static void ask(const Cache *cache, char *program, Text *answer) {
    Key key = {0};
    key_add(&key, program);
    key_add_stamp(&key, program);
    key_add_content(&key, "/proc/sys/kernel/random/boot_id");
    key_add(&key, getenv("SLURM_JOB_ID"));
    if (cache_read_note(cache, &key, 0, answer)) return;
    char *arguments[] = {program, "--query-gpu=compute_cap,driver_version", "--format=csv,noheader", NULL};
    ProcessSpec spec = {.arguments = arguments, .limits = {.wall_seconds = 20, .output_bytes = 1 << 16}};
    SCOPED(process_result_free) ProcessResult result = process_run(&spec);
    if (!process_succeeded(&result)) return;
    text_add(answer, text_string(&result.output));
    cache_write_note(cache, &key, text_string(answer));
}

// line := major '.' minor ', ' driver '.' anything
static Card read_line(const char *line) {
    char *end = NULL;
    long major = strtol(line, &end, 10);
    long minor = *end == '.' ? strtol(end + 1, &end, 10) : -1;
    long driver = *end == ',' ? strtol(end + 1, NULL, 10) : -1;
    bool sane = major > 0 && major < 1000 && minor >= 0 && minor < 10 && driver > 0 && driver < 100000;
    return sane ? (Card){(int)(10 * major + minor), (int)driver} : (Card){0};
}

static bool reaches(Card card, Card oldest) {
    return card.architecture >= oldest.architecture && card.driver >= oldest.driver;
}

Card card_read_answer(const char *answer) {
    SCOPED(strings_free) Strings lines = {0};
    strings_split(&lines, answer, "\n");
    Card newest = {0};
    VEC_EACH(line, &lines) {
        Card card = read_line(*line);
        if (card.architecture > newest.architecture) newest = card;
    }
    return reaches(newest, OLDEST_FOR_12) ? newest : (Card){0};
}

Card card_find(const Cache *cache) {
    SCOPED_FREE char *program = path_find_program("nvidia-smi");
    SCOPED(text_free) Text answer = {0};
    if (program) ask(cache, program, &answer);
    return card_read_answer(text_string(&answer));
}

int card_best_cuda(Card card) {
    return !card.architecture || reaches(card, OLDEST_FOR_13) ? 13 : 12;
}

bool card_suits(Card card, const Toolchain *toolchain) {
    return !card.architecture || (card.architecture >= toolchain->architectures.items[0] &&
                                  (toolchain->release < 13000 || card.driver >= OLDEST_FOR_13.driver));
}
