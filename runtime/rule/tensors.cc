#include "opforge/rule/tensors.h"

#include <algorithm>
#include <cstdint>
#include <new>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "opforge/core/limits.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"
#include "opforge/rule/containers.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/fields.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/run.h"

namespace opforge::rule {
namespace {

using Form = Operand::Form;

Tensor New(Form form) { return new (Allocate(1, sizeof(Operand))) Operand{.form = form}; }

[[noreturn, gnu::noinline]] void NotATensor(Tensor operand) {
  if (operand->form == Form::kUntyped) throw Waiting{};
  Fail("{} must be a tensor, not {}", {NameOf(operand), operand});
}

Type TypeAtDepth(Tensor operand, int depth) {
  if (operand->form == Form::kTuple && operand->type == nullptr) {
    if (depth > kMaxTypeDepth) Fault("tuples nest more than {} deep", {kMaxTypeDepth});
    std::vector<Type> fields;
    for (Tensor field : operand->fields) fields.push_back(TypeAtDepth(field, depth + 1));
    // Keeping the node saves making it again for each tuple that holds this one.
    Type tuple = OrFault(TupleType::Make(std::move(fields)));
    if (depth > 0 && tuple->is_complete()) operand->type = Run::Current().Keep(tuple);
    Steps(16 * operand->fields.size);
    return tuple;
  }
  if (operand->type != nullptr || operand->form != Form::kTensor) return Type(operand->type);
  // Most ops give the type of an input, whose node can be shared.
  const Run& run = Run::Current();
  for (Int i = 0; i < run.num_inputs(); ++i) {
    if (IsAlike(*operand, *run.input(i))) return Type(run.input(i)->type);
  }
  return OrFault(TensorType::Make(AsSpan(operand->shape), operand->dtype));
}

[[gnu::noinline]] List<Dim> StandInShape(Tensor tensor) {
  if (!Read(tensor).has_stand_in) {
    StandIns* stand_ins = Run::Current().stand_ins;
    // A rewrite, which has no op, declines.
    if (Run::Current().op() == nullptr) throw Waiting{};
    if (stand_ins == nullptr) Fault("the rank of {} must be known here", {NameOf(tensor)});
    tensor->shape = stand_ins->Take();
    tensor->has_stand_in = true;
  }
  return tensor->shape;
}

}  // namespace

Tensor NewOperand(const TypeNode* type) {
  Tensor operand = New({});
  Describe(*operand, type);
  return operand;
}

Type TypeOf(Tensor operand) { return TypeAtDepth(operand, 0); }

Str NameOf(Tensor operand) {
  if (operand->parent != nullptr)
    return Format("{}[{}]", {NameOf(operand->parent), operand->index});
  return operand->index < 0 ? "a value"_s : Borrow(Run::Current().inputs()[operand->index].name);
}

const Operand& Read(Tensor tensor) {
  if (tensor->form > Form::kUnranked) NotATensor(tensor);
  return *tensor;
}

List<Dim> Shape(Tensor tensor) {
  return tensor->form == Form::kTensor ? tensor->shape : StandInShape(tensor);
}

Int Rank(Tensor tensor) { return Shape(tensor).size; }
DType DTypeOf(Tensor tensor) { return Read(tensor).dtype; }
bool HasRank(Tensor tensor) { return Read(tensor).form == Form::kTensor; }

Tensor MakeTensor(Optional<List<Dim>> shape, DType dtype) {
  if (shape.present) return MakeTensor(shape.value, dtype);
  return NewOperand(Run::Current().Keep(UnrankedType::Make(dtype)));
}

Tensor MakeTensor(List<Dim> shape, DType dtype) {
  if (shape.size > kMaxRank) Fault("rank {} is above the limit of {}", {shape.size, kMaxRank});
  for (const Dim dim : shape) {
    if (dim.bits < 0 && Certainly(Less(dim, Dim(0)))) {
      Fault("the shape {} has a negative dimension", {shape});
    }
  }
  Tensor tensor = New(Form::kTensor);
  tensor->dtype = dtype;
  tensor->shape = shape;
  return tensor;
}

Tensor Pack(List<Tensor> fields) {
  Tensor tuple = New(Form::kTuple);
  tuple->has_fields = true;
  tuple->fields = fields;
  return tuple;
}

bool IsTensor(Tensor operand) {
  if (operand->form == Form::kUntyped) throw Waiting{};
  return operand->form != Form::kTuple;
}

List<Tensor> Fields(Tensor tuple) {
  if (tuple->has_fields) return tuple->fields;
  if (IsTensor(tuple)) Fail("{} must be a tuple, not {}", {NameOf(tuple), tuple});
  int32_t index = 0;
  tuple->fields = Converted<Tensor>(tuple->type->As<TupleType>()->fields(), [&](const Type& type) {
    Tensor field = NewOperand(type.get());
    field->parent = tuple;
    field->index = index++;
    return field;
  });
  tuple->has_fields = true;
  return tuple->fields;
}

Truth Equal(Tensor a, Tensor b) {
  if (!HasType(a) || !HasType(b)) throw Waiting{};
  if (a->form == Form::kTensor && b->form == Form::kTensor) {
    return And(Equal(a->dtype, b->dtype), Equal(a->shape, b->shape));
  }
  if (a->form <= Form::kUnranked && b->form <= Form::kUnranked) {
    return And(Equal(a->dtype, b->dtype), Truth::kUndecided);
  }
  if ((IsSequence(a) && IsSequence(b)) || (IsOptional(a) && IsOptional(b))) {
    return Equal(ElementOf(a), ElementOf(b));
  }
  if (a->form == Form::kTuple && b->form == Form::kTuple) return Equal(Fields(a), Fields(b));
  return ToTruth(TypesEqual(TypeOf(a), TypeOf(b)));
}

bool HasType(Tensor operand) {
  if (operand->form == Form::kTuple) return TypeOf(operand)->is_complete();
  return operand->form != Form::kUntyped;
}

bool IsConstant(Tensor tensor) { return HasRank(tensor) && ValueOf(tensor) != nullptr; }

Str Kind(DType dtype) { return Borrow(opforge::NameOf(KindOf(dtype))); }

DType ToDType(Str name) { return OrFault(ParseDType(View(name))); }

IntOrList Load(const opforge::IntOrList& member) {
  return std::visit([](const auto& held) { return ToIntOrList(Load(held)); }, member);
}

Tensor Load(const opforge::Tensor& member) {
  Tensor tensor = NewOperand(member.type().get());
  tensor->constant = &member;
  return tensor;
}

}  // namespace opforge::rule
