// A call's parameters and results, held in registers so that an inlined call costs nothing.
#include "simulator/program/decode/decoder.h"

// Each word costs instructions at every call, so after MAX_EMITTED instructions a large parameter is refused.
enum { MAX_PARAMETER_BYTES = 1 << 16, MAX_EMITTED = 1 << 20, SMALL_PARAMETER_BYTES = 64 };

static unsigned word_size(const VariableStorage *words) {
    return words->word_width == WIDTH_64 ? 8 : 4;
}

VariableStorage new_words(Decoder *decoder, const PtxVariable *variable) {
    bool is_wide = !variable->is_array && variable->size == 8;
    VariableStorage words = {
        .first_word = (Slot)decoder->widths.count, .word_width = is_wide ? WIDTH_64 : WIDTH_32, .has_words = true};
    if (variable->size > (decoder->emitted < MAX_EMITTED ? MAX_PARAMETER_BYTES : SMALL_PARAMETER_BYTES)) {
        refuse(decoder);
        return words;
    }
    words.word_count = (uint32_t)(round_up(variable->size, word_size(&words)) / word_size(&words));
    for (uint32_t i = 0; i < words.word_count; i++) new_register(decoder, words.word_width);
    // Start from zero, since a struct may be stored a byte at a time, and its padding is never stored.
    for (uint32_t i = 0; variable->is_array && i < words.word_count; i++)
        emit_copy(decoder, words.first_word + (Slot)i, constant(decoder, WIDTH_32, 0));
    return words;
}

VariableStorage *words_of(Decoder *decoder, const PtxVariable *variable) {
    VariableStorage *storage = &decoder->expansion->storage[variable->index];
    if (!storage->has_words) *storage = new_words(decoder, variable);
    return storage;
}

// The register that holds the first of these bytes, or NO_SLOT when they are not all there.
static Slot word_at(Decoder *decoder, const VariableStorage *words, uint64_t offset, unsigned size) {
    uint64_t total = (uint64_t)words->word_count * word_size(words);
    bool splits_a_word = offset % word_size(words) + size > word_size(words) && offset % word_size(words);
    if (size && offset < total && offset + size <= total && !splits_a_word)
        return words->first_word + (Slot)(offset / word_size(words));
    refuse(decoder);
    return NO_SLOT;
}

Slot read_words(Decoder *decoder, const VariableStorage *words, uint64_t offset, PtxType type) {
    unsigned size = ptx_type_size(type);
    Slot word = word_at(decoder, words, offset, size);
    if (word == NO_SLOT) return refuse(decoder);
    if (size == word_size(words)) return word;
    if (size > word_size(words)) return EMIT_ALU(decoder, "pack.b64", word, word + 1);
    if (words->word_width == WIDTH_64) word = EMIT_ALU(decoder, "unpack.b64", word) + (Slot)(offset % 8 / 4);
    if (size == 4) return word;
    return EMIT_ALU(decoder, ptx_type_kind(type) == 's' ? "bfe.s32" : "bfe.u32", word,
                    constant(decoder, WIDTH_32, offset % 4 * 8), constant(decoder, WIDTH_32, (uint64_t)size * 8));
}

void write_words(Decoder *decoder, const VariableStorage *words, uint64_t offset, PtxType type, Slot value) {
    unsigned size = ptx_type_size(type);
    Slot word = word_at(decoder, words, offset, size);
    if (word == NO_SLOT) return;
    if (size > word_size(words)) {
        value = EMIT_ALU(decoder, "unpack.b64", value);
        emit_copy(decoder, word + 1, value + 1);
    } else if (size < word_size(words)) {
        bool is_wide = words->word_width == WIDTH_64;
        if (is_wide) value = EMIT_ALU(decoder, "cvt.u64.u32", value);
        value = EMIT_ALU(decoder, is_wide ? "bfi.b64" : "bfi.b32", value, word,
                         constant(decoder, WIDTH_32, offset % word_size(words) * 8),
                         constant(decoder, WIDTH_32, (uint64_t)size * 8));
    }
    emit_copy(decoder, word, value);
}

uint32_t access_words(Decoder *decoder, Opcode opcode, const VariableStorage *words, Slot address, uint32_t offset) {
    for (uint32_t i = 0; i < words->word_count; i++)
        emit_word_access(decoder, opcode, address, offset + i * word_size(words), words->first_word + (Slot)i);
    return offset + (uint32_t)round_up((uint64_t)words->word_count * word_size(words), 8);
}
