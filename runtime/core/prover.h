// Proves that conditions on dims cannot all hold.
//
// Each product of atoms is taken as an integer variable, bound by what its atoms mean. A min, a max
// or an `or` splits the problem into cases, and each case is a system of linear inequalities, from
// which variables are eliminated in the manner of Fourier and Motzkin. The work is bounded, and
// what does not fit is left out: "refuted" is always right, but "not refuted" proves nothing.

#ifndef OPFORGE_CORE_PROVER_H_
#define OPFORGE_CORE_PROVER_H_

#include <span>

#include "opforge/core/condition.h"

namespace opforge {

// Whether no sizes satisfy all of `supposed` and of `known`.
bool Refutes(std::span<const Condition> supposed, std::span<const Condition* const> known = {});

// Whether `claim` holds wherever `known` does.
bool Proves(const Comparison& claim, std::span<const Condition* const> known = {});

}  // namespace opforge

#endif  // OPFORGE_CORE_PROVER_H_
