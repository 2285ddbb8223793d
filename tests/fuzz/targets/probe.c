// What the GPU probe and nvidia-smi print, through to the choice of a toolkit and the reason that a GPU is not used.
// Parts: `nvidia-smi` and its output; or else the probe's.
#include "runner/check/devices/probe.h"

#include "runner/check/toolkit/card.h"
#include "tests/fuzz/support/shown.h"

static int for_12[] = {50, 80, 90}, for_13[] = {75, 80, 120};
static const Toolchain CUDA_12 = {
    .version = "12.9.86", .release = 12090, .architectures = {for_12, COUNT_OF(for_12), 0}};
static const Toolchain CUDA_13 = {
    .version = "13.0.88", .release = 13000, .architectures = {for_13, COUNT_OF(for_13), 0}};

// The toolkit that would be installed for a card suits it.
static void read_nvidia_smi(const Part *output) {
    Card card = card_read_answer(output->text);
    REQUIRE_OF(output->text, card.architecture >= 0 && !card.architecture == !card.driver);
    REQUIRE_OF(output->text, card_suits(card, card_best_cuda(card) == 12 ? &CUDA_12 : &CUDA_13));
}

// A card's number goes into CUDA_VISIBLE_DEVICES, and its identity names its queue.
static void require_cards(const GpuCards *cards) {
    REQUIRE(cards->count >= 0 && (size_t)cards->count <= COUNT_OF(cards->items));
    for (int i = 0; i < cards->count; i++) {
        REQUIRE(cards->items[i].number > (i ? cards->items[i - 1].number : -1));
        REQUIRE(strlen(cards->items[i].identity) < sizeof cards->items[i].identity);
    }
}

static void read_probe(const Part *output, const Toolchain *toolchain, int width) {
    ProbedGpu gpu;
    Error error = {""};
    bool works = probe_read_answer(toolchain, &(Text){output->text, output->length, 0}, &gpu, &error);
    if (!works) require_cause(&error);
    REQUIRE(gpu.architecture >= 0 && gpu.driver_release >= 0);
    require_cards(&gpu.cards);
    Lines lines = {0};
    lines_addf(&lines, STYLE_PLAIN, width, "%s", works ? gpu.name : error.message);
    require_lines(&lines, width);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int width = screen_choose(size);
    Parts parts = parts_split(data, size);
    VEC_EACH(part, &parts) {
        if (part_is(part, "nvidia-smi")) {
            read_nvidia_smi(part);
        } else {
            read_probe(part, &CUDA_12, width);
            read_probe(part, &CUDA_13, width);
        }
    }
    parts_free(&parts);
    return 0;
}
