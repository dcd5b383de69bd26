// What the helpers that compare dims share. Generated code does not include it.

#ifndef OPFORGE_RULE_TRUTH_H_
#define OPFORGE_RULE_TRUTH_H_

#include "opforge/core/facts.h"
#include "opforge/ir/premises.h"
#include "opforge/rule/run.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

// The steps of a run that one operation on expressions counts for.
inline constexpr Int kSymbolicSteps = 512;

// Null unless the run is for a call that is being made, and what it finds out holds for that call.
Premises* CurrentPremises();
const Facts& CurrentFacts();

// Unlike Owned, this counts no reference.
inline const opforge::Dim& Viewed(const Dim& dim) { return AsSpan({&dim, 1}).front(); }

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_TRUTH_H_
