// FactSet: what a Facts points to. facts.cc builds and merges them, facts_simplify.cc applies them
// to dims, and facts_normalize.cc writes a new condition in its simplest form.

#ifndef OPFORGE_CORE_FACT_SET_H_
#define OPFORGE_CORE_FACT_SET_H_

#include <cstdint>
#include <span>
#include <vector>

#include "opforge/core/dim_math.h"
#include "opforge/core/facts.h"

namespace opforge {

// All of them hold. One with no alternatives is false.
using Conditions = std::vector<Condition>;

class FactSet : public Facts::Node {
 public:
  static const FactSet& Of(const Facts& facts);

  // `facts` and `conditions`, which are taken as they are.
  static Facts Extend(const Facts& facts, std::span<const Condition> conditions);

  // The conditions that bear on a set of names, given as NamesOf gives them.
  std::vector<const Condition*> About(uint64_t wanted) const;
  bool Proves(const Condition& claim) const;

  // The oldest is first.
  Conditions conditions;
  Conditions added;
  // The names that equations have replaced. No value holds one of them.
  DimBindings replaced;
  // The names in all conditions; in those that replace or bound from above; and in equations that
  // replace nothing.
  uint64_t names = 0;
  uint64_t capped_names = 0;
  uint64_t equated_names = 0;

 private:
  void Insert(const Condition& condition);
  bool Replace(const Dim& zero);
};

uint64_t NamesOf(const Condition& condition);

// The comparison of an `==` that is a condition by itself, else null.
const Comparison* EquationOf(const Condition& condition);

// What `condition` adds to `facts`, as conditions that are as simple as they can be made.
Conditions Normalize(const Condition& condition, const Facts& facts);

}  // namespace opforge

#endif  // OPFORGE_CORE_FACT_SET_H_
