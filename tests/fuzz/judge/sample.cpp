// The build renames the judge's `main` and `_exit`, and wraps on_simulator(), so that one process can judge many times.
#include "tests/fuzz/judge/sample.h"

#include "common/session.h"
#include "judge/launches.h"
#include "judge/lines.h"
#include "judge/memory.h"
#include "judge/verdict.h"

#include <setjmp.h>
#include <stdio.h>

int judge_main(int count, char **arguments);

namespace checker {

const Cases cases = {Case("buffers").part("buffers"), Case("launches").part("launches").measured(),
                     Case("lines").part("lines"), Case("provoked").part("provoked").provokes("assert")};

namespace {

const int COUNT = 64;
const SamplePart *changes;
jmp_buf gave_up;

int value_at(int index) {
    return index + 1;
}

// A change is cut, or filled up with zeros, to a whole number of items. Wrong sizes are left to SAMPLE_FILE.
template <class T> void put(int part, Entry kind, const char *name, const T &right, bool is_list = false) {
    const SamplePart &change = changes[part];
    if (!change.bytes) return record_put(kind, name, &right, sizeof right);
    size_t size = is_list ? (change.size + sizeof right - 1) / sizeof right * sizeof right : sizeof right;
    record_put(kind, name, memcpy(scratch_bytes(size), change.bytes, size < change.size ? size : change.size), size);
}

void write_file(const char *extension, SamplePart content) {
    FILE *file = fopen(session_path(extension), "wb");
    if (!file || fwrite(content.bytes, 1, content.size, file) != content.size || fclose(file) != 0) abort();
}

void write_case() {
    static const char lines[] = "line 0\nother\nline 1\n";
    write_file("stdout", changes[SAMPLE_STDOUT].bytes ? changes[SAMPLE_STDOUT] : SamplePart{lines, strlen(lines)});
    if (changes[SAMPLE_FILE].bytes) return write_file("record", changes[SAMPLE_FILE]);

    int values[COUNT];
    for (int i = 0; i < COUNT; i++) values[i] = value_at(i);
    BufferOutcome written = {};
    written.has_writers = true;
    written.writers.by_child_grid = written.writers.threads = COUNT;
    Launch launch = {"copy", -1, 7, 0, 0, {2, 1, 1}, {32, 1, 1}};
    launch.global_loads = launch.global_stores = COUNT;
    Outcome outcome = {};
    outcome.printed_in_time = strlen(lines);

    record_create();
    put(SAMPLE_INPUT, Entry::Contents, "in", values);
    put(SAMPLE_OUTPUT, Entry::Contents, "out", values);
    put(SAMPLE_OUTPUT_OUTCOME, Entry::BufferOutcome, "out", written);
    put(SAMPLE_RETURNED, Entry::Kept, RETURNED, cudaSuccess);
    put(SAMPLE_LAUNCHES, Entry::Launches, "", launch, true);
    put(SAMPLE_COPIES, Entry::Copies, "", Copy{sizeof values, cudaMemcpyHostToDevice}, true);
    put(SAMPLE_OUTCOME, Entry::Outcome, "", outcome);
    record_commit();
}

void judge_buffers() {
    Input<int> in("in", COUNT, [](int index, Random &) { return value_at(index); });
    Output<int> out("out", {8, COUNT / 8});
    auto show_int = [](const void *element) { return show(*static_cast<const int *>(element)); };
    expect_success();
    if (!failed()) expect_same_elements(out.buffer, COUNT, in.buffer->initial, show_int, nullptr);
    expect_device_wrote(out);
    expect_parallel(out);
    expect_children_wrote(out);
    expect_finished();
}

void judge_launches() {
    expect_parallel_reads(COUNT);
    expect_uses(&Launch::global_loads, COUNT, "loads");
    expect_budget("threads", thread_count(busiest(&Launch::global_loads)), COUNT);
    expect_budget("atomics", total(&Launch::atomics), 0);
    expect_budget("bytes", bytes_copied(cudaMemcpyHostToDevice), COUNT * sizeof(int));
    expect_budget("streams", streams_used(), 1);
    expect_budget("waits", host_waits(), 1);
    for (const Launch &launch : launches())
        expect(strcmp(launch.kernel, "copy") == 0, text("the kernel %s was launched", launch.kernel));
}

} // namespace

void judge() {
    auto line = [](int index) { return text("line %d", index); };
    if (in_part("buffers")) judge_buffers();
    if (in_part("launches")) judge_launches();
    if (in_part("lines")) expect_lines("line", 2, line, Order::Exact);
    if (in_part("provoked")) expect_value("the error", device_error(), cudaSuccess);
}

} // namespace checker

extern "C" bool __wrap__ZN7checker12on_simulatorEv() {
    return !checker::changes[SAMPLE_GPU].bytes;
}

extern "C" void judge_exit(int) {
    longjmp(checker::gave_up, 1);
}

bool sample_judge(const SamplePart changes[SAMPLE_PARTS], char **printed) {
    static const char *words[] = {"sample", "judge", "1", ".", "0", "1", "2", "3"};
    const int count = 4 + SAMPLE_CASES;
    char **arguments = const_cast<char **>(words);
    checker::changes = changes;
    checker::session_run(count - 2, arguments + 2, checker::write_case);

    FILE *const output = stdout, *const errors = stderr;
    size_t size;
    stdout = stderr = open_memstream(printed, &size);
    volatile bool finished = false;
    if (setjmp(checker::gave_up) == 0)
        finished = judge_main(count, arguments) == 0;
    else // releases what the abandoned case held
        checker::session_run(3, arguments + 2, [] {});
    fclose(stdout);
    stdout = output;
    stderr = errors;
    return finished;
}
