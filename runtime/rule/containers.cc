#include "opforge/rule/containers.h"

#include <utility>
#include <vector>

#include "opforge/core/type.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/unify.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/run.h"
#include "opforge/rule/tensors.h"

namespace opforge::rule {
namespace {

Type CompleteType(Tensor operand) {
  if (!HasType(operand)) throw Waiting{};
  return TypeOf(operand);
}

Tensor Kept(Type type) { return NewOperand(Run::Current().Keep(std::move(type))); }

bool IsOfKind(Tensor operand, TypeKind kind) {
  if (operand->form == Operand::Form::kUntyped) throw Waiting{};
  return operand->type != nullptr && operand->type->kind() == kind;
}

}  // namespace

Tensor MakeSequence(Tensor element) {
  return Kept(OrFault(SequenceType::Make(CompleteType(element))));
}

Tensor MakeOptional(Tensor element) {
  return Kept(OrFault(OptionalType::Make(CompleteType(element))));
}

bool IsSequence(Tensor operand) { return IsOfKind(operand, TypeKind::kSequence); }
bool IsOptional(Tensor operand) { return IsOfKind(operand, TypeKind::kOptional); }

Tensor ElementOf(Tensor container) {
  if (!IsSequence(container) && !IsOptional(container)) {
    Fail("{} must be a sequence or an optional, not {}", {NameOf(container), container});
  }
  return Kept(AsCompound(*container->type)->parts()[0]);
}

Tensor Either(Tensor a, Tensor b) {
  absl::StatusOr<Type> either = WidenTypes(CompleteType(a), CompleteType(b));
  if (!either.ok()) Fault("no type holds both {} and {}", {a, b});
  return Kept(*std::move(either));
}

List<Tensor> Params(Tensor function) {
  return Converted<Tensor>(CompleteType(function)->As<FuncType>()->arg_types(), Kept);
}

Tensor Invoke(Tensor function, List<Tensor> arguments) {
  Steps(16 * arguments.size);
  if (function->expr != nullptr) {
    std::vector<Expr> args;
    for (Tensor argument : arguments) args.push_back(ExprOf(argument));
    return OperandOf(OrFault(Call::Make(ExprOf(function), args)));
  }
  std::vector<Type> types;
  for (Tensor argument : arguments) types.push_back(CompleteType(argument));
  absl::StatusOr<Type> result = ResultOfCall(CompleteType(function), types);
  if (!result.ok()) Fail("{}: {}", {NameOf(function), Borrow(result.status().message())});
  return Kept(*std::move(result));
}

}  // namespace opforge::rule
