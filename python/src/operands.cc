#include "python/src/operands.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "opforge/core/limits.h"
#include "opforge/core/reflection.h"
#include "opforge/ir/builder.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op.h"
#include "python/src/arrays.h"
#include "python/src/builder.h"
#include "python/src/class.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

bool IsListOrTuple(PyObject* value) { return PyList_Check(value) || PyTuple_Check(value); }

// Whether it is a number of Python's own or a Dim, or lists that start with one.
bool LooksBare(PyObject* value) {
  for (int depth = 0; depth <= kMaxRank && IsListOrTuple(value); ++depth) {
    if (PySequence_Fast_GET_SIZE(value) == 0) return true;
    value = PySequence_Fast_GET_ITEM(value, 0);
  }
  return IsBareNumber(value) || IfDim(value) != nullptr;
}

// That of the first tensor in it.
std::optional<DType> DTypeWithin(const TypeNode* type) {
  const CompoundType* compound = type != nullptr ? AsCompound(*type) : nullptr;
  if (compound == nullptr) return DTypeOfTensor(type);
  return compound->parts().empty() ? std::nullopt : DTypeWithin(compound->parts()[0].get());
}

std::optional<DType> DTypeOfField(const OpDescriptor& op, const Attrs& attrs, size_t index) {
  // Call::Make refuses attrs of another struct.
  const bool given = attrs && &attrs.type() == op.attrs_type;
  const Field& field = op.attrs_type->fields[index];
  const void* data = FieldOf(given ? attrs.data() : DefaultsOf(*op.attrs_type), field);
  if (field.type->kind == ValueKind::kDType) return StoredAs<DType>(data);
  return StoredAs<std::optional<DType>>(data);
}

// The dtype of the first expression or array in a list.
std::optional<DType> DTypeOfItems(PyObject* value, const Place& place) {
  if (value == nullptr || !IsListOrTuple(value)) return std::nullopt;
  for (const nb::handle item : ToItems(value, place)) {
    if (const Expr* expr = IfExpr(item)) return DTypeWithin((*expr)->checked_type().get());
    if (IsArray(item) && nb::hasattr(item, "dtype")) return IfDType(item.attr("dtype"));
  }
  return std::nullopt;
}

// What the bare numbers of input `index` become. nullopt leaves them int32, float32 or bool.
std::optional<DType> DTypeForBare(const OpDescriptor& op, size_t index, PyObject* const* values,
                                  const Attrs& attrs, absl::Span<const Expr> inputs) {
  // An input that is bare or absent passes the question on. There may be a cycle.
  size_t at = index;
  for (size_t steps = 0; steps < op.inputs.size() && op.inputs[at].like >= 0; ++steps) {
    at = op.inputs[at].like;
    std::optional<DType> found;
    if (at >= op.inputs.size()) {
      found = DTypeOfField(op, attrs, at - op.inputs.size());
      // A field that is None leaves it to the other inputs that are like that field.
      for (size_t i = 0; i < inputs.size() && !found; ++i) {
        if (inputs[i] && std::cmp_equal(op.inputs[i].like, at)) {
          found = DTypeWithin(inputs[i]->checked_type().get());
        }
      }
      if (found) return found;
      break;
    }
    if (at >= inputs.size()) continue;
    found = inputs[at] ? DTypeWithin(inputs[at]->checked_type().get())
                       : DTypeOfItems(values[at], {op.name, op.inputs[at].name});
    if (found) return found;
  }
  // An input that allows one dtype takes that.
  const DTypeSet allowed = op.inputs[index].dtypes;
  if (std::has_single_bit(allowed)) return static_cast<DType>(std::countr_zero(allowed));
  return std::nullopt;
}

// The type of the call if each input that has none were float32, of any shape. Null if it is
// refused.
Type TypeOnStandIns(const Op& op, const Attrs& attrs, std::vector<Expr> inputs) {
  for (Expr& input : inputs) {
    if (input && !input->is_typed()) input = Var::Make("x", UnrankedType::Make(DType::kFloat32));
  }
  const absl::StatusOr<Ref<Call>> call = Call::Make(Expr(&op), inputs, attrs);
  return call.ok() ? (*call)->checked_type() : nullptr;
}

// Bare floats are float32 while the input that they are like has no type, which may yet turn out to
// be float64. An op that wants one dtype for both then fails. One that converts would hide the
// rounding, so it gets the floats whole.
void KeepDigits(const OpDescriptor& schema, size_t index, PyObject* value, const Attrs& attrs,
                absl::Span<Expr> inputs) {
  const Input& input = schema.inputs[index];
  const auto is_untyped = [](const Expr& other) { return other && !other->is_typed(); };
  if (input.like < 0 || std::ranges::none_of(inputs, is_untyped) ||
      inputs[index]->kind() != ExprKind::kConstant ||
      DTypeOfTensor(inputs[index]->checked_type().get()) != DType::kFloat32) {
    return;
  }
  const Op* op = Op::Find(schema.name, schema.common().versions.since);
  if (op == nullptr) return;
  std::vector<Expr> wide(inputs.begin(), inputs.end());
  wide[index] = ToExpr(value, {schema.name, input.name}, input.form, DType::kFloat64);
  const Type before = TypeOnStandIns(*op, attrs, {inputs.begin(), inputs.end()});
  const Type after = TypeOnStandIns(*op, attrs, wide);
  if (before && after && TypesEqual(before, after)) inputs[index] = wide[index];
}

using Member = const char* Operators::*;

// A Dim, or a list of integers and Dims, as a tensor. Null for anything else.
Expr FromDims(const OpDescriptor& op, PyObject* value, const Place& place,
              std::optional<DType> dtype) {
  std::vector<Dim> dims;
  std::vector<int64_t> shape;
  if (IsListOrTuple(value)) {
    const std::span items(PySequence_Fast_ITEMS(value), PySequence_Fast_GET_SIZE(value));
    if (std::ranges::none_of(items, [](PyObject* item) { return IfDim(item); })) return nullptr;
    dims = ToVector(value, place, ToDim);
    shape.push_back(std::ssize(dims));
  } else if (const Dim* dim = IfDim(value)) {
    dims.push_back(*dim);
  } else {
    return nullptr;
  }
  return ValueOrRaiseAt(
      place, BuildDims(Op::Find(op.name)->op_set(), dims, shape, dtype.value_or(DType::kInt32)));
}

// The set of the op that gave `value`, or null.
const OpSetDescriptor* SetThatGave(PyObject* value) {
  const Expr* expr = IfExpr(value);
  if (expr == nullptr) return nullptr;
  const auto* item = (*expr)->As<TupleGetItem>();
  const auto* call = (item != nullptr ? item->tuple() : *expr)->As<Call>();
  return call != nullptr && call->op() != nullptr ? call->op()->op_set() : nullptr;
}

// The first operand that is a call decides whose op it is. Without one the default set does.
nb::object Operate(Member member, const char* symbol, absl::Span<PyObject* const> operands) {
  const char* name = nullptr;
  for (PyObject* operand : operands) {
    if (IfExpr(operand) == nullptr && !IsNumber(operand) && !IsListOrTuple(operand) &&
        !PyComplex_Check(operand) && IfDim(operand) == nullptr && !IsArray(operand)) {
      return nb::not_implemented();
    }
    if (name == nullptr) name = OperatorIn(SetThatGave(operand), member);
  }
  if (name == nullptr) name = OperatorIn(DefaultOpSet(), member);
  if (name == nullptr) Raise(WrongKindError("no op set of these operands has an op for ", symbol));
  const nb::object builder = BuilderOf(*ValueOrRaise(Op::Get(name)));
  return Own(PyObject_Vectorcall(builder.ptr(), operands.data(), operands.size(), nullptr));
}

template <Member kMember, char kSymbol>
nb::object Binary(PyObject* left, PyObject* right) {
  constexpr char kText[] = {kSymbol, '\0'};
  return Operate(kMember, kText, {left, right});
}

nb::object Negate(PyObject* self) { return Operate(&Operators::negate, "unary -", {self}); }

}  // namespace

void ToOperands(const OpDescriptor& op, PyObject* const* values, const Attrs& attrs,
                absl::Span<Expr> inputs) {
  // Bare numbers go last, when the dtypes of the rest are known.
  for (const bool bare : {false, true}) {
    absl::InlinedVector<std::pair<size_t, Expr>, 4> made;
    absl::InlinedVector<size_t, 4> undecided;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Input& input = op.inputs[i];
      PyObject* value = values[i];
      if (inputs[i] || value == nullptr || (value == Py_None && input.optional)) continue;
      if (LooksBare(value) != bare) continue;
      const std::optional<DType> dtype = DTypeForBare(op, i, values, attrs, inputs);
      if (bare && !dtype) undecided.push_back(i);
      const Place place = {op.name, input.name};
      const Expr sizes =
          bare && input.form == InputForm::kTensor ? FromDims(op, value, place, dtype) : nullptr;
      made.emplace_back(i, sizes ? sizes : ToExpr(value, place, input.form, dtype));
    }
    for (auto& [index, expr] : made) inputs[index] = std::move(expr);
    for (const size_t i : undecided) KeepDigits(op, i, values[i], attrs, inputs);
  }
}

std::vector<PyType_Slot> WithOperators(std::vector<PyType_Slot> slots) {
  slots.insert(slots.end(), {SlotOf<Binary<&Operators::add, '+'>>(Py_nb_add),
                             SlotOf<Binary<&Operators::subtract, '-'>>(Py_nb_subtract),
                             SlotOf<Binary<&Operators::multiply, '*'>>(Py_nb_multiply),
                             SlotOf<Binary<&Operators::divide, '/'>>(Py_nb_true_divide),
                             SlotOf<Binary<&Operators::matmul, '@'>>(Py_nb_matrix_multiply),
                             SlotOf<Negate>(Py_nb_negative)});
  return slots;
}

}  // namespace opforge::python
