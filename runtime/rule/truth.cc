// Comparisons of dims, the logic on them, and the conditions that asserting them leaves.

#include "opforge/rule/truth.h"

#include <cstdint>
#include <new>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "opforge/core/condition.h"
#include "opforge/ir/premises.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/run.h"
#include "opforge/rule/values.h"

namespace opforge::rule {
namespace {

// Logic that is larger is only undecided, and a condition that has more parts is not recorded.
constexpr Int kMaxFormulaSize = 256;
constexpr size_t kMaxConditions = 64;

// What a Truth that is none of the three constants points to.
struct Formula {
  enum class Op : uint8_t { kEqual, kLess, kAnd, kOr, kNot };

  Op op;
  Int size = 1;
  Dim a = {};
  Dim b = {};
  Truth x = Truth::kFalse;
  Truth y = Truth::kFalse;
};

const Formula* FormulaOf(Truth truth) {
  return truth > Truth::kTrue ? reinterpret_cast<const Formula*>(truth) : nullptr;
}

Truth New(const Formula& formula) {
  if (formula.size > kMaxFormulaSize) return Truth::kUndecided;
  return static_cast<Truth>(
      reinterpret_cast<uintptr_t>(new (Allocate(1, sizeof(Formula))) Formula(formula)));
}

Truth Joined(Formula::Op op, Truth x, Truth y) {
  const auto size = [](Truth truth) { return FormulaOf(truth) ? FormulaOf(truth)->size : 0; };
  if (size(x) + size(y) == 0) return Truth::kUndecided;
  return New({.op = op, .size = 1 + size(x) + size(y), .x = x, .y = y});
}

Truth Compared(Formula::Op op, Dim a, Dim b) {
  if (IsUnknown(a) || IsUnknown(b)) return Truth::kUndecided;
  Run::Current().Spend(kSymbolicSteps);
  const Facts& facts = CurrentFacts();
  const opforge::Truth outcome = op == Formula::Op::kEqual ? facts.Equal(Viewed(a), Viewed(b))
                                                           : facts.Less(Viewed(a), Viewed(b));
  if (outcome == opforge::Truth::kUndecided) return New({.op = op, .a = a, .b = b});
  return ToTruth(outcome == opforge::Truth::kTrue);
}

// Calls `take` with conditions that all hold where `truth` is `wanted`.
void ForEachCondition(Truth truth, bool wanted, absl::FunctionRef<void(Condition)> take) {
  const Formula* formula = FormulaOf(truth);
  if (formula == nullptr) return;
  const opforge::Dim& a = Viewed(formula->a);
  const opforge::Dim& b = Viewed(formula->b);
  if (formula->op == Formula::Op::kNot) return ForEachCondition(formula->x, !wanted, take);
  if (formula->op == Formula::Op::kEqual) {
    return take({wanted ? Comparison::Equal(a, b) : !Comparison::Equal(a, b)});
  }
  if (formula->op == Formula::Op::kLess) {
    return take({wanted ? Comparison::Less(a, b) : Comparison::AtMost(b, a)});
  }
  if ((formula->op == Formula::Op::kAnd) == wanted) {
    ForEachCondition(formula->x, wanted, take);
    return ForEachCondition(formula->y, wanted, take);
  }
  std::vector<Condition> left;
  std::vector<Condition> right;
  ForEachCondition(formula->x, wanted, [&](Condition x) { left.push_back(std::move(x)); });
  ForEachCondition(formula->y, wanted, [&](Condition y) { right.push_back(std::move(y)); });
  if (left.size() * right.size() > kMaxConditions) return;
  for (const Condition& x : left) {
    for (const Condition& y : right) {
      Condition either = x;
      either.alternatives.insert(either.alternatives.end(), y.alternatives.begin(),
                                 y.alternatives.end());
      take(std::move(either));
    }
  }
}

}  // namespace

Premises* CurrentPremises() {
  const Run& run = Run::Current();
  return run.reporter() != nullptr && !run.stands_in() ? run.reporter()->premises() : nullptr;
}

const Facts& CurrentFacts() {
  const Premises* premises = CurrentPremises();
  if (premises != nullptr) return premises->facts();
  const Facts* own = Run::Current().own_facts;
  return own != nullptr ? *own : FactsIn(nullptr);
}

Truth Equal(Dim a, Dim b) {
  if (a.is_plain() && b.is_plain()) return ToTruth(a.bits == b.bits);
  return a.bits == b.bits && !IsUnknown(a) ? Truth::kTrue : Compared(Formula::Op::kEqual, a, b);
}

Truth Less(Dim a, Dim b) {
  if (a.is_plain() && b.is_plain()) return ToTruth(a.bits < b.bits);
  return Compared(Formula::Op::kLess, a, b);
}

Truth raw::AndUndecided(Truth a, Truth b) { return Joined(Formula::Op::kAnd, a, b); }

Truth raw::OrUndecided(Truth a, Truth b) { return Joined(Formula::Op::kOr, a, b); }

Truth raw::NotUndecided(Truth truth) { return Joined(Formula::Op::kNot, truth, Truth::kFalse); }

void raw::AssumeUndecided(Truth truth) {
  Premises* premises = CurrentPremises();
  if (premises == nullptr) return;
  ForEachCondition(truth, true, [&](Condition condition) {
    Run::Current().Spend(kSymbolicSteps);
    premises->Assume(std::move(condition));
  });
}

}  // namespace opforge::rule
