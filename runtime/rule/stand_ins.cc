#include "opforge/rule/stand_ins.h"

#include <iterator>
#include <utility>
#include <vector>

#include "opforge/rule/lists.h"
#include "opforge/rule/run.h"

namespace opforge::rule {
namespace {

// The likeliest come first.
constexpr int kRanks[] = {4, 2, 1, 3, 0, 5, 6, 8};
constexpr int kNumRanks = std::size(kRanks);
constexpr int kMaxAttempts = 600;

}  // namespace

// The first attempts give every tensor the same rank. The rest search all combinations, changing
// the tensor that was read last, as a rule mostly refuses a rank as soon as it has read it.
List<Dim> StandIns::Take() {
  if (taken_ == std::ssize(choices_)) choices_.push_back(attempt_ < kNumRanks ? attempt_ : 0);
  return Repeat(MakeList<Dim>({with_ones_ ? Dim(1) : kUnknown}), kRanks[choices_[taken_++]]);
}

bool StandIns::NextRanks() {
  choices_.resize(std::exchange(taken_, 0));
  if (++attempt_ <= kNumRanks) {
    choices_.clear();
    return true;
  }
  while (!choices_.empty() && choices_.back() == kNumRanks - 1) choices_.pop_back();
  if (choices_.empty() || attempt_ == kMaxAttempts) return false;
  ++choices_.back();
  return true;
}

bool StandIns::Retry() {
  if (NextRanks()) return true;
  choices_.clear();
  attempt_ = 0;
  return !std::exchange(with_ones_, true);
}

Type WithoutRanks(const Type& type) {
  if (const auto* tensor = type->As<TensorType>()) return UnrankedType::Make(tensor->dtype());
  const CompoundType* compound = AsCompound(*type);
  if (compound == nullptr || type->kind() == TypeKind::kFunc) return type;
  std::vector<Type> parts;
  for (const Type& part : compound->parts()) parts.push_back(WithoutRanks(part));
  return OrFault(MakeContainerType(type->kind(), std::move(parts)));
}

}  // namespace opforge::rule
