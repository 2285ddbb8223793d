// Chooses what is watched for overflow: the source's own floating-point operations, its calls of the maths library,
// and the 32-bit products that lead to an address.
#pragma once

#include "simulator/program/decode/decoder.h"

void watch_real_result(const Decoder *decoder, AluOp *op);
// `words` hold the result and the arguments of a call that has just been inlined.
void watch_maths_call(Decoder *decoder, const PtxFunction *function, const VariableStorage *words);
// A pass, for after tidying.
void watch_index_products(Decoder *decoder);
