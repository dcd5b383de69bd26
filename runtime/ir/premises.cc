#include "opforge/ir/premises.h"

#include <algorithm>
#include <optional>

#include "absl/functional/function_ref.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/limits.h"
#include "opforge/core/type_dims.h"

namespace opforge {
namespace {

// Gives a new name to each dim outside a sequence that `needs_name`.
absl::StatusOr<Type> Name(const Type& type, absl::FunctionRef<bool(const Dim&)> needs_name) {
  if (type->kind() == TypeKind::kTensor) {
    return MapDims(type, [&](const Dim& dim) { return needs_name(dim) ? dims::NewName() : dim; });
  }
  if (type->kind() != TypeKind::kTuple && type->kind() != TypeKind::kOptional) return type;
  std::vector<Type> parts;
  for (const Type& part : AsCompound(*type)->parts()) {
    OPFORGE_ASSIGN_OR_RETURN(parts.emplace_back(), Name(part, needs_name));
  }
  return MakeContainerType(type->kind(), std::move(parts));
}

bool HasDim(const Type& type, const Dim& wanted) {
  bool found = false;
  ForEachDim(type, [&](const Dim& dim) { found = found || dim == wanted; });
  return found;
}

// Of two equal names the left is kept, so it should be the one that the rule chose for the result.
void KeepNameOfResult(Condition& condition, const Type& result) {
  if (condition.alternatives.size() != 1) return;
  Comparison& comparison = condition.alternatives[0];
  if (comparison.relation != Comparison::Relation::kZero) return;
  const Comparison::Sides sides = comparison.ToSides();
  if (!sides.right.name().empty() && HasDim(result, sides.right) && !HasDim(result, sides.left)) {
    comparison = Comparison::Equal(sides.right, sides.left);
  }
}

}  // namespace

absl::StatusOr<Type> NameUnknownDims(const Type& type) {
  if (!type->has_unknown_dims()) return type;
  return Name(type, [](const Dim& dim) { return dim.is_unknown(); });
}

void Premises::Learn(const Condition& condition) {
  std::optional<Facts> more = facts_.With(condition);
  // A call that no sizes satisfy may lie in a branch that is never taken.
  if (!more) return conditions_.push_back(condition);
  if (*more == facts_) return;
  facts_ = *std::move(more);
  conditions_.insert(conditions_.end(), facts_.added().begin(), facts_.added().end());
}

absl::Status Premises::ConcludeSymbolic(Type& result) {
  // The commonest case: the type of an argument, about which nothing new is known.
  if (assumed_.empty() && std::ranges::any_of(args_, [&](const Expr& arg) {
        return arg->checked_type() == result && FactsOf(*arg) == facts_;
      })) {
    return absl::OkStatus();
  }
  for (Condition& condition : TakeAssumed()) {
    KeepNameOfResult(condition, result);
    Learn(condition);
  }
  bool simplifies = false;
  bool has_long = false;
  ForEachDim(result, [&](const Dim& dim) {
    if (dim.is_unknown()) return;
    if (dim.name().empty() && facts_.Less(dim, 0) != Truth::kFalse) {
      Learn({Comparison::AtMost(0, dim)});
      simplifies = true;
    }
    simplifies = simplifies || facts_.Simplify(dim) != dim;
    has_long = has_long || dims::SizeOf(dim) > kMaxInferredDimSize;
  });
  if (simplifies) {
    OPFORGE_ASSIGN_OR_RETURN(result, SimplifyDims(result, facts_));
  }
  const auto any_arg = [&](auto test) {
    return std::ranges::any_of(args_, [&](const Expr& arg) { return test(arg->checked_type()); });
  };
  if (has_long) {
    OPFORGE_ASSIGN_OR_RETURN(result, Name(result, [&](const Dim& dim) {
                               return dims::SizeOf(dim) > kMaxInferredDimSize &&
                                      !any_arg([&](const Type& arg) { return HasDim(arg, dim); });
                             }));
  }
  if (result->has_unknown_dims() && !any_arg([](const Type& arg) {
        return arg->has_unknown_dims() && arg->kind() != TypeKind::kFunc;
      })) {
    OPFORGE_ASSIGN_OR_RETURN(result, NameUnknownDims(result));
  }
  return absl::OkStatus();
}

Ref<Knowledge> Premises::FinishWith(Ref<KnownValue> value) && {
  for (const Condition& condition : TakeAssumed()) Learn(condition);
  return Knowledge::Extend(std::move(inherited_), facts_, std::move(conditions_), std::move(value));
}

}  // namespace opforge
