#include "opforge/ir/known.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "opforge/core/dtype_dispatch.h"

namespace opforge {

const Tensor* KnownTensor(const ExprNode& expr) { return KnownView(expr).numbers(); }

std::optional<std::vector<Dim>> KnownElements(const ExprNode& expr) {
  const KnownView known(expr);
  if (const KnownValue* value = known.symbolic(); value != nullptr && !value->integers.empty()) {
    return value->integers;
  }
  const Tensor* numbers = known.numbers();
  if (numbers == nullptr || numbers->size() > kMaxKnownElements ||
      !HasArithmetic(numbers->dtype()) || KindOf(numbers->dtype()) == DTypeKind::kFloat) {
    return std::nullopt;
  }
  std::vector<Dim> elements;
  DispatchInteger(numbers->dtype(), [&]<typename T>() {
    for (const T number : std::span(numbers->data<T>(), numbers->size())) {
      elements.push_back(std::in_range<int64_t>(number) ? Dim(number) : Dim::Unknown());
    }
  });
  return elements;
}

std::span<const Condition> OwnConditions(const ExprNode& expr) {
  const Knowledge* knowledge = expr.knowledge();
  return knowledge != nullptr ? knowledge->conditions : std::span<const Condition>();
}

const Facts& FactsOf(const ExprNode& expr) { return FactsIn(expr.knowledge()); }

const Facts& FactsIn(const Knowledge* knowledge) {
  static const auto* const nothing = new Facts;
  return knowledge != nullptr ? knowledge->facts : *nothing;
}

bool CanHaveKnownElements(const TensorType* type) {
  if (type == nullptr || !type->is_static() || !IsReal(type->dtype())) return false;
  int64_t size = 1;
  for (const int64_t extent : type->extents()) {
    if (extent > kMaxKnownElements) return false;
    size *= extent;
    if (size > kMaxKnownElements) return false;
  }
  return true;
}

KnownView::KnownView(const ExprNode& expr) {
  if (expr.kind() == ExprKind::kConstant || expr.kind() == ExprKind::kTuple) {
    node_ = &expr;
  } else if (expr.knowledge() != nullptr) {
    value_ = expr.knowledge()->value.get();
  }
}

const Tensor* KnownView::numbers() const {
  if (value_ != nullptr) return value_->numbers ? &value_->numbers : nullptr;
  const auto* constant = node_ != nullptr ? node_->As<Constant>() : nullptr;
  return constant != nullptr ? &constant->data() : nullptr;
}

const KnownValue* KnownView::symbolic() const {
  return value_ != nullptr && !(value_->integers.empty() && value_->reals.empty()) ? value_
                                                                                   : nullptr;
}

KnownView KnownView::field(size_t index) const {
  if (node_ != nullptr) return KnownView(*node_->children()[index]);
  KnownView view;
  if (value_ != nullptr && index < value_->fields.size()) view.value_ = value_->fields[index].get();
  return view;
}

Ref<KnownValue> KnownView::Share() const {
  if (node_ == nullptr) return Ref<KnownValue>(value_);
  auto* value = new KnownValue;
  const auto shared = Ref<KnownValue>::Adopt(value);
  if (const Tensor* tensor = numbers()) {
    value->numbers = *tensor;
    return tensor->size() <= kMaxKnownElements ? shared : nullptr;
  }
  // The fields of fields are left out, which bounds the work.
  for (const Expr& child : node_->children()) {
    value->fields.push_back(child->kind() != ExprKind::kTuple ? KnownView(*child).Share()
                                                              : nullptr);
  }
  return std::ranges::all_of(value->fields, std::logical_not()) ? nullptr : shared;
}

Ref<Knowledge> Knowledge::Inherit(absl::Span<const Expr> children) {
  Ref<Knowledge> all;
  for (const Expr& child : children) {
    const Knowledge* known = child->knowledge();
    if (known == nullptr || known == all.get() || known->facts.empty()) continue;
    if (known->facts_alone) known = known->facts_alone.get();
    if (!all) {
      all = Ref<Knowledge>(known);
      continue;
    }
    const Facts both = Facts::Both(all->facts, known->facts);
    all = both == known->facts ? Ref<Knowledge>(known) : Extend(std::move(all), both, {}, nullptr);
  }
  return all;
}

Ref<Knowledge> Knowledge::Extend(Ref<Knowledge> inherited, const Facts& facts,
                                 std::vector<Condition> conditions, Ref<KnownValue> value) {
  if (facts != FactsIn(inherited.get())) {
    auto* alone = new Knowledge;
    alone->facts = facts;
    inherited = Ref<Knowledge>::Adopt(alone);
  }
  if (conditions.empty() && !value) return inherited;
  auto* knowledge = new Knowledge;
  knowledge->facts = facts;
  knowledge->conditions = std::move(conditions);
  knowledge->value = std::move(value);
  knowledge->facts_alone = std::move(inherited);
  return Ref<Knowledge>::Adopt(knowledge);
}

}  // namespace opforge
