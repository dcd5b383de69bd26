#include "opforge/rule/body.h"

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "opforge/core/attrs.h"
#include "opforge/core/errors.h"
#include "opforge/core/index_map.h"
#include "opforge/core/reflection.h"
#include "opforge/core/value.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/op.h"
#include "opforge/rule/run.h"

namespace opforge::rule {
namespace {

// The steps of a run that building one node counts for.
constexpr Int kNodeSteps = 128;

Value ToValue(const Item& item, const ValueType& type) {
  if (type.kind == ValueKind::kOptional && item.kind != Item::Kind::kNone) {
    return ToValue(item, *type.element);
  }
  if (item.is_sequence()) {
    const ValueType& element = type.element != nullptr ? *type.element : kIntType;
    Value::List list;
    for (Int i = 0, size = Steps(item.number); i < size; ++i)
      list.push_back(ToValue(item[i], element));
    return list;
  }
  switch (item.kind) {
    case Item::Kind::kBool:
      return item.number != 0;
    case Item::Kind::kInt:
      return item.number;
    case Item::Kind::kFloat:
      return item.real;
    case Item::Kind::kDim:
      return Owned(Dim(item.number));
    case Item::Kind::kStr:
      if (type.kind == ValueKind::kBytes) return Bytes{std::string(item.text())};
      return std::string(item.text());
    case Item::Kind::kDType:
      return static_cast<DType>(item.number);
    case Item::Kind::kTensor:
      if (const opforge::Tensor* value = ValueOf(item.tensor())) return *value;
      Fault("{} must be a constant to be a field of a call", {NameOf(item.tensor())});
    case Item::Kind::kIndexMap:
      return *static_cast<const IndexMap*>(item.data);
    case Item::Kind::kStruct:
      return ReadValue(StructOf(*item.struct_type), item.data);
    default:
      return {};
  }
}

Attrs MakeAttrs(const Op& op, std::initializer_list<Keyword> fields) {
  if (op.attrs_type() == nullptr) return {};
  const AttrsType& type = *op.attrs_type();
  AttrsBuilder builder(type);
  for (const auto& [name, value] : fields) {
    const Field& field = type.fields[OrFault(FieldIndex(type, name))];
    OrFault(builder.Set(name, ToValue(value, *field.type)));
  }
  builder.Reset(op.unused_fields());
  return OrFault(std::move(builder).Finish());
}

Expr Build(Tensor operand) {
  Steps(kNodeSteps);
  if (operand->parent != nullptr) {
    const Expr parent = ExprOf(operand->parent);
    if (const auto* tuple = parent->As<opforge::Tuple>()) return tuple->fields()[operand->index];
    return OrFault(TupleGetItem::Make(parent, operand->index));
  }
  if (operand->constant != nullptr) return Constant::Make(*operand->constant);
  if (operand->form != Operand::Form::kTuple) Fault("{} is a type, and not a value", {operand});
  // Refuses tuples nested past the limit before the recursion below meets them.
  TypeOf(operand);
  std::vector<Expr> fields;
  for (Tensor field : operand->fields) fields.push_back(ExprOf(field));
  return OrFault(opforge::Tuple::Make(fields));
}

}  // namespace

Expr ExprOf(Tensor operand) {
  if (operand->expr == nullptr) operand->expr = Run::Current().Keep(Build(operand));
  return Expr(operand->expr);
}

Tensor OperandOf(Expr expr) {
  Steps(kNodeSteps);
  Tensor operand = NewOperand(expr->checked_type().get());
  operand->expr = Run::Current().Keep(std::move(expr));
  return operand;
}

Tensor CallOp(const char* name, Int version, std::initializer_list<Item> inputs,
              std::initializer_list<Keyword> fields) {
  const Ref<Op> op = OrFault(Op::Get(name, version));
  std::vector<Expr> args;
  for (const Item& input : inputs) {
    args.push_back(input.kind == Item::Kind::kTensor ? ExprOf(input.tensor()) : nullptr);
  }
  return OperandOf(OrFault(Call::Make(op, args, MakeAttrs(*op, fields))));
}

}  // namespace opforge::rule
