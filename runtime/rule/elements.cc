// Runs an op's `elements` code, and stores what it returns in the result's dtype.

#include "opforge/rule/elements.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "opforge/core/dim_math.h"
#include "opforge/core/limits.h"
#include "opforge/ir/known.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/truth.h"

namespace opforge::rule {
namespace {

// A wide integer that holds a dim when every name is this large is taken to hold it at all sizes.
constexpr int64_t kOrdinarySize = 1 << 10;

// The run of `elements` code that is under way. Such code makes no calls, so they do not nest.
struct Outcome {
  const Type& result;
  // Those of the floats that it has read.
  std::vector<Condition> provisos = {};
  // Conditions of the call, on which the elements rest.
  std::vector<Condition> needed = {};
  std::vector<Ref<KnownValue>> fields = {};
  Ref<KnownValue> value = nullptr;
};
constinit thread_local Outcome* outcome = nullptr;

KnownView KnownOf(Tensor tensor) {
  if (tensor->parent != nullptr) return KnownOf(tensor->parent).field(tensor->index);
  if (tensor->expr != nullptr) return KnownView(*tensor->expr);
  TypeReporter* reporter = Run::Current().reporter();
  if (reporter == nullptr || tensor->index < 0) return {};
  // Evaluation must know that the rule asked.
  reporter->value(tensor->index);
  const Premises* premises = reporter->premises();
  return premises != nullptr ? KnownView(*premises->args()[tensor->index]) : KnownView();
}

// A large constant is not worth reading for the few elements that a result can have.
bool HasNumbers(Tensor tensor) {
  const opforge::Tensor* numbers = ValueOf(tensor);
  return numbers != nullptr && (outcome == nullptr || numbers->size() <= 16 * kMaxKnownElements);
}

bool IsFloat(DType dtype) { return KindOf(dtype) == DTypeKind::kFloat; }

bool IsWithin(Dim dim, Int low, Int high) {
  return Certainly(GreaterEqual(dim, ToDim(low))) && Certainly(LessEqual(dim, ToDim(high)));
}

void RequireWithin(Dim dim, Int low, Int high, std::vector<Condition>& conditions) {
  for (Condition condition : {Condition{Comparison::AtMost(low, Viewed(dim))},
                              Condition{Comparison::AtMost(Viewed(dim), high)}}) {
    if (CurrentFacts().With(condition) == CurrentFacts()) continue;
    if (std::ranges::find(conditions, condition) == conditions.end()) {
      conditions.push_back(std::move(condition));
    }
  }
}

// Unknown if the dtype may not hold the dim.
Dim AsInteger(Dim dim, DType dtype) {
  if (IsUnknown(dim) || dims::SizeOf(Viewed(dim)) > kMaxInferredDimSize) return kUnknown;
  if (dtype == DType::kBool) return IsWithin(dim, 0, 1) ? dim : Min(Abs(dim), Dim(1));
  const bool is_signed = KindOf(dtype) == DTypeKind::kInt;
  const Int high = INT64_MAX >> std::max(0, 63 - BitsOf(dtype) + (is_signed ? 1 : 0));
  const Int low = is_signed ? -high - 1 : 0;
  if (IsKnown(dim) || BitsOf(dtype) < 32) return IsWithin(dim, low, high) ? dim : kUnknown;
  if (!is_signed && !IsWithin(dim, 0, INT64_MAX)) return kUnknown;
  if (!Viewed(dim).name().empty()) return dim;
  DimNames names;
  dims::CollectNames(Viewed(dim), names);
  DimBindings ordinary;
  for (const std::string& name : names) ordinary.emplace(name, kOrdinarySize);
  const absl::StatusOr<opforge::Dim> sample = dims::Substitute(Viewed(dim), ordinary);
  if (sample.ok() && sample->number() >= low && sample->number() <= high) return dim;
  if (BitsOf(dtype) == 64) return kUnknown;
  RequireWithin(dim, low, high, outcome->needed);
  return dim;
}

// The largest integer up to which a float dtype holds every one.
Int LargestExact(DType dtype) {
  if (dtype == DType::kFloat32) return Int{1} << 24;
  if (dtype == DType::kFloat16) return Int{1} << 11;
  return dtype == DType::kBFloat16 ? 1 << 8 : 1 << 3;
}

KnownValue::Real AsReal(const Scaled& real, DType dtype) {
  KnownValue::Real unknown{std::nullopt, opforge::Dim::Unknown(), 1};
  if (real.is_number) {
    // An integer that a double does not hold would be rounded twice.
    if (!IsUnknown(real.numerator) && std::fabs(real.number) >= 0x1p53) return unknown;
    return {RoundedTo(dtype, real.number), opforge::Dim::Unknown(), 1};
  }
  if (IsUnknown(real.numerator) || IsUnknown(real.denominator)) return unknown;
  if (dtype != DType::kFloat64) {
    // A quotient is rounded, so it needs two spare bits to have the right floor and ceiling.
    const Int limit = LargestExact(dtype) / (real.denominator.bits == 1 ? 1 : 4);
    for (const Dim part : {real.numerator, real.denominator}) {
      if (IsWithin(part, -limit, limit)) continue;
      if (dtype != DType::kFloat32 || IsKnown(part)) return unknown;
      RequireWithin(part, -limit, limit, outcome->provisos);
    }
  }
  return {std::nullopt, Owned(real.numerator), Owned(real.denominator)};
}

// The type of the result that is meant, if `count` elements can be known of it.
const TensorType* TargetOf(Int field, Int count) {
  const TypeNode* type = outcome->result.get();
  if (const auto* tuple = type->As<TupleType>()) {
    const bool exists = field >= 0 && field < std::ssize(tuple->fields());
    type = exists ? tuple->fields()[field].get() : nullptr;
  } else if (field > 0) {
    type = nullptr;
  }
  const auto* tensor = type != nullptr ? type->As<TensorType>() : nullptr;
  return CanHaveKnownElements(tensor) && Prod(Shape(NewOperand(tensor))).bits == count ? tensor
                                                                                       : nullptr;
}

void Keep(KnownValue* made, Int field) {
  auto value = Ref<KnownValue>::Adopt(made);
  if (made->reals.empty()) {
    outcome->needed.insert(outcome->needed.end(), outcome->provisos.begin(),
                           outcome->provisos.end());
  } else {
    made->provisos = outcome->provisos;
  }
  const auto* tuple = outcome->result->As<TupleType>();
  if (tuple != nullptr) outcome->fields.resize(tuple->fields().size());
  (tuple != nullptr ? outcome->fields[field] : outcome->value) = std::move(value);
}

}  // namespace

const opforge::Tensor* ValueOf(Tensor tensor) {
  if (tensor->constant != nullptr) return tensor->constant;
  TypeReporter* reporter = Run::Current().reporter();
  const bool is_input = reporter != nullptr && tensor->index >= 0 && tensor->parent == nullptr;
  return is_input ? reporter->value(tensor->index) : KnownOf(tensor).numbers();
}

Optional<List<Dim>> Elements(Tensor tensor) {
  if (IsFloat(DTypeOf(tensor)) || !IsReal(DTypeOf(tensor))) return {};
  if (const KnownValue* known = KnownOf(tensor).symbolic()) {
    Run& run = Run::Current();
    return Some(Converted<Dim>(known->integers, [&](const opforge::Dim& dim) {
      const opforge::Dim shorter = CurrentFacts().Simplify(dim);
      return shorter.bits() == dim.bits() ? Dim(dim.bits()) : run.Keep(shorter);
    }));
  }
  return HasNumbers(tensor) ? NumbersAsDims(tensor) : Optional<List<Dim>>{};
}

Optional<List<Scaled>> RealElements(Tensor tensor) {
  if (!IsFloat(DTypeOf(tensor))) {
    const Optional<List<Dim>> integers = Elements(tensor);
    if (!integers.present) return {};
    return Some(Converted<Scaled>(integers.value, [](Dim dim) { return ToScaled(dim); }));
  }
  if (const KnownValue* known = KnownOf(tensor).symbolic()) {
    for (const Condition& proviso : known->provisos) {
      if (outcome == nullptr) {
        if (Premises* premises = CurrentPremises()) premises->Assume(proviso);
      } else if (std::ranges::find(outcome->provisos, proviso) == outcome->provisos.end() &&
                 outcome->provisos.size() < kMaxKnownElements) {
        outcome->provisos.push_back(proviso);
      }
    }
    return Some(Converted<Scaled>(known->reals, [](const KnownValue::Real& real) {
      return real.number
                 ? ToScaled(*real.number)
                 : Scaled{false, 0, Dim(real.numerator.bits()), Dim(real.denominator.bits())};
    }));
  }
  if (!HasNumbers(tensor)) return {};
  return Some(Converted<Scaled>(FloatValue(tensor).value, [](double x) { return ToScaled(x); }));
}

Tensor ResultOperand() { return NewOperand(outcome->result.get()); }

void ReturnElements(List<Dim> elements, Int field) {
  const TensorType* type = TargetOf(field, elements.size);
  if (type == nullptr) return;
  if (IsFloat(type->dtype())) {
    return ReturnElements(Converted<Scaled>(elements, [](Dim dim) { return ToScaled(dim); }),
                          field);
  }
  const List<Dim> held =
      Converted<Dim>(elements, [&](Dim dim) { return AsInteger(dim, type->dtype()); });
  if (held.size > 0 && std::ranges::all_of(held, IsUnknown)) return;
  opforge::Tensor numbers;
  if (IsKnown(held)) numbers = TensorOf(Known(held), *type);
  auto* value = new KnownValue;
  if (!numbers) value->integers.assign(AsSpan(held).begin(), AsSpan(held).end());
  value->numbers = std::move(numbers);
  Keep(value, field);
}

void ReturnElements(List<Scaled> elements, Int field) {
  const TensorType* type = TargetOf(field, elements.size);
  if (type == nullptr) return;
  if (!IsFloat(type->dtype())) {
    const auto integer = [&](const Scaled& real) {
      if (type->dtype() != DType::kBool) return Trunc(real);
      return real.is_number ? Dim(real.number != 0 ? 1 : 0) : real.numerator;
    };
    return ReturnElements(Converted<Dim>(elements, integer), field);
  }
  std::vector<KnownValue::Real> reals;
  Vector<double> plain;
  for (const Scaled& element : elements) {
    const KnownValue::Real& real = reals.emplace_back(AsReal(element, type->dtype()));
    if (real.number) plain.Append(*real.number);
  }
  const auto is_unknown = [](const auto& real) {
    return !real.number && real.numerator.is_unknown();
  };
  if (!reals.empty() && std::ranges::all_of(reals, is_unknown)) return;
  opforge::Tensor numbers;
  if (List<double>(plain).size == elements.size) numbers = TensorOf(List<double>(plain), *type);
  auto* value = new KnownValue;
  if (!numbers) value->reals = std::move(reals);
  value->numbers = std::move(numbers);
  Keep(value, field);
}

Ref<KnownValue> RunElements(const OpDescriptor& op, const Attrs& attrs, TypeReporter& reporter) {
  Outcome made{reporter.types().back()};
  outcome = &made;
  const absl::Status status = RunWithInputs(op, *op.extras().elements, attrs, reporter);
  outcome = nullptr;
  // What the code asserts, or divides by, is no condition of the call.
  Premises& premises = *reporter.premises();
  premises.TakeAssumed();
  if (!status.ok()) return nullptr;
  for (Condition& condition : made.needed) premises.Assume(std::move(condition));
  if (made.fields.empty()) return std::move(made.value);
  auto* tuple = new KnownValue;
  tuple->fields = std::move(made.fields);
  return Ref<KnownValue>::Adopt(tuple);
}

}  // namespace opforge::rule
