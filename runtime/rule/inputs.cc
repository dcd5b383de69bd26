// The types of an op's inputs: holding them to the schema, assigning them, and handing them to C++.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/errors.h"
#include "opforge/core/type.h"
#include "opforge/ir/unify.h"
#include "opforge/rule/cpp_rule.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/run.h"
#include "opforge/rule/tensors.h"

namespace opforge::rule {
namespace {

// "a float dtype or bool"
std::string Described(DTypeSet set) {
  constexpr std::pair<DTypeSet, std::string_view> kClasses[] = {
      {kNumberDTypes, "a number dtype"},
      {kFloatDTypes, "a float dtype"},
      {kIntegerDTypes, "an integer dtype"},
      {kSignedDTypes, "a signed integer dtype"},
      {kUnsignedDTypes, "an unsigned integer dtype"},
  };
  std::vector<std::string> names;
  for (const auto& [members, name] : kClasses) {
    if ((set & members) != members) continue;
    names.emplace_back(name);
    set &= ~members;
  }
  for (int i = 0; i < kNumDTypes; ++i) {
    const auto dtype = static_cast<DType>(i);
    if ((set & DTypeBit(dtype)) != 0)
      names.push_back(absl::StrCat(names.empty() ? "dtype " : "", dtype));
  }
  return absl::StrJoin(names, " or ");
}

void CheckDTypes(const Input& input, const TypeNode* type) {
  if (type == nullptr || input.dtypes == kAllDTypes) return;
  if (const CompoundType* compound = AsCompound(*type); compound && !type->As<FuncType>()) {
    for (const Type& part : compound->parts()) CheckDTypes(input, part.get());
    return;
  }
  const std::optional<DType> dtype = DTypeOfTensor(type);
  if (dtype && (input.dtypes & DTypeBit(*dtype)) != 0) return;
  Fail("{} must have {}, not {}", {Borrow(input.name), Borrow(Described(input.dtypes)),
                                   dtype ? Item(*dtype) : Item(NewOperand(type))});
}

bool MayBeOfKinds(uint8_t kinds, const TypeNode* type) {
  if (type == nullptr) return true;
  if (type->kind() == TypeKind::kSequence) return (kinds & kSequenceKind) != 0;
  if (type->kind() == TypeKind::kOptional) return (kinds & kOptionalKind) != 0;
  return (kinds & kTensorKind) != 0 && DTypeOfTensor(type);
}

bool MayBeTupleOf(uint8_t kinds, const TypeNode& type) {
  const auto fits = [kinds](const Type& field) { return MayBeOfKinds(kinds, field.get()); };
  const auto* tuple = type.As<TupleType>();
  return tuple != nullptr && std::ranges::all_of(tuple->fields(), fits);
}

// "a tensor or a sequence", or "tensors or sequences".
std::string DescribedKinds(uint8_t kinds, bool plural) {
  std::vector<std::string_view> names;
  if ((kinds & kTensorKind) != 0) names.emplace_back(plural ? "tensors" : "a tensor");
  if ((kinds & kSequenceKind) != 0) names.emplace_back(plural ? "sequences" : "a sequence");
  if ((kinds & kOptionalKind) != 0) names.emplace_back(plural ? "optionals" : "an optional");
  return absl::StrJoin(names, " or ");
}

// What a C++ rule gets for a tensor, whose rank may be a stand-in.
const TensorType* RankedType(Tensor tensor) {
  if (HasRank(tensor)) return tensor->type->As<TensorType>();
  return Run::Current().Keep(TypeOf(MakeTensor(Shape(tensor), tensor->dtype)))->As<TensorType>();
}

// Shows what has been learnt in `operand`, and in the fields that the rule already holds.
void Update(Tensor operand, const TypeNode* type) {
  Describe(*operand, type);
  if (!operand->has_fields) return;
  for (Int i = 0; i < operand->fields.size; ++i) {
    Update(operand->fields.data[i], type->As<TupleType>()->fields()[i].get());
  }
}

// Gives an input, or a field of one, a type that says at least as much as the one it has.
void Assign(Tensor operand, Type type) {
  Run& run = Run::Current();
  if (operand->parent != nullptr) {
    const std::span<const Type> before = operand->parent->type->As<TupleType>()->fields();
    std::vector<Type> fields(before.begin(), before.end());
    fields[operand->index] = std::move(type);
    Steps(std::ssize(fields) * 16);
    return Assign(operand->parent, OrFault(TupleType::Make(std::move(fields))));
  }
  if (operand->index < 0 || run.reporter() == nullptr) return;
  CheckInput(run.inputs()[operand->index], type.get());
  // A typed argument keeps its type, which a call that is being made has only borrowed.
  if (run.reporter()->premises() != nullptr && operand->type != nullptr &&
      operand->type->is_complete()) {
    return Update(operand, run.Keep(std::move(type)));
  }
  // The rule may still hold dims of the type that is replaced.
  if (operand->type != nullptr) run.Keep(Type(operand->type));
  OrFault(run.reporter()->Assign(operand->index, std::move(type)));
  Update(operand, run.reporter()->types()[operand->index].get());
}

Tensor TypedInput(Int index) {
  const Run& run = Run::Current();
  if (IsNone(run.optional_input(index))) return nullptr;
  if (!HasType(run.input(index))) throw Waiting{};
  return run.input(index);
}

}  // namespace

void CheckInput(const Input& input, const TypeNode* type) {
  if (type == nullptr) return;
  const auto refuse = [&](std::string_view wanted) {
    Fail("{} must be {}, not {}", {Borrow(input.name), Borrow(wanted), NewOperand(type)});
  };
  if (input.form == InputForm::kTensor && !MayBeOfKinds(input.kinds, type)) {
    refuse(DescribedKinds(input.kinds, false));
  } else if (input.form == InputForm::kTuple && !MayBeTupleOf(input.kinds, *type)) {
    refuse("a tuple of " + DescribedKinds(input.kinds, true));
  } else if (input.form == InputForm::kFunction && type->kind() != TypeKind::kFunc) {
    refuse("a function");
  }
  CheckDTypes(input, type);
}

void Expect(Tensor operand, Tensor type) {
  if (!HasType(type)) throw Waiting{};
  if (IsAlike(*operand, *type)) return;
  if (operand->type == nullptr && operand->form == Operand::Form::kTuple && !IsTensor(type) &&
      Fields(type).size == operand->fields.size) {
    for (Int i = 0; i < operand->fields.size; ++i)
      Expect(operand->fields.data[i], At(Fields(type), i));
    return;
  }
  absl::StatusOr<Type> unified = UnifyTypes(TypeOf(operand), TypeOf(type));
  if (!unified.ok() || (HasType(operand) && !Assume(Equal(operand, type))))
    Fault("{} must have type {}, not {}", {NameOf(operand), type, operand});
  if (!Run::Current().stands_in()) return Assign(operand, *std::move(unified));
  if (!HasType(operand)) Assign(operand, WithoutRanks(*unified));
}

const TensorType* TensorInput(Int index) {
  Tensor input = TypedInput(index);
  return input != nullptr ? RankedType(input) : nullptr;
}

const FuncType* FunctionInput(Int index) {
  Tensor input = TypedInput(index);
  return input != nullptr ? input->type->As<FuncType>() : nullptr;
}

std::span<const TensorType* const> TupleInput(Int index) {
  Tensor input = TypedInput(index);
  if (input == nullptr) return {};
  const auto fields = Converted<const TensorType*>(Fields(input), RankedType);
  return {fields.begin(), fields.end()};
}

std::span<const Type> AnyTupleInput(Int index) {
  Tensor input = TypedInput(index);
  return input != nullptr ? input->type->As<TupleType>()->fields() : std::span<const Type>();
}

Type AnyInput(Int index) {
  Tensor input = TypedInput(index);
  return input != nullptr ? Type(input->type) : nullptr;
}

Tensor Typed(absl::StatusOr<Type> result) {
  Type type = OrFault(std::move(result));
  if (!type) Fail("its C++ rule gives no type");
  return NewOperand(Run::Current().Keep(std::move(type)));
}

}  // namespace opforge::rule
