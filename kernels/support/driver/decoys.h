// The driver's side of the decoy run, which kernels/support/README.md describes. Not for checkers.
#pragma once

namespace checker {

// After a case's first run: leaves the file that asks for a decoy run, if the host may have seen an input.
void decoys_ask_if_needed();
// In a decoy run, before the learner's code is first called.
void decoys_place();

} // namespace checker
