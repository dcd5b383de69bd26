// opforge.Expr: what all nodes share, and how Python objects become expressions.

#include "python/src/expr.h"

#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "opforge/core/limits.h"
#include "opforge/ir/op.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/literals.h"
#include "python/src/operands.h"

namespace opforge::python {
namespace {

PyTypeObject* expr_class;
std::array<PyTypeObject*, static_cast<int>(ExprKind::kFunction) + 1> classes;

// The object of each node that has one now, so that `is` works on nodes. The GIL guards it.
auto& objects = *new absl::flat_hash_map<const ExprNode*, PyObject*>();

void Delete(PyObject* self) {
  objects.erase(Box<Expr>::Of(self).get());
  Box<Expr>::Delete(self);
}

// A node may get a new object later, so the object's own address will not do.
Py_hash_t Hash(PyObject* self) { return ToHash(absl::HashOf(Box<Expr>::Of(self).get())); }

nb::object CheckedType(PyObject* self) {
  const ExprNode& node = *Box<Expr>::Of(self);
  if (const auto* op = node.As<Op>()) return ToPython(op->op_type());
  return ToPython(node.checked_type());
}

nb::object SpanOf(PyObject* self) { return ToPython(Box<Expr>::Of(self)->span()); }

nb::object HasEffects(PyObject* self) { return nb::bool_(Box<Expr>::Of(self)->has_effects()); }

nb::object Children(PyObject* self) { return ToPythonTuple(Box<Expr>::Of(self)->children()); }

// One line, however large the graph: `str` gives the whole text.
nb::object Repr(PyObject* self) {
  const ExprNode& node = *Box<Expr>::Of(self);
  std::string text = absl::StrCat("<", NameOf(node.kind()));
  const ExprNode& named = node.kind() == ExprKind::kCall ? *node.children()[0] : node;
  if (const auto* op = named.As<Op>()) absl::StrAppend(&text, " ", op->name());
  if (const auto* var = named.As<Var>()) absl::StrAppend(&text, " %", var->name());
  if (const auto* global = named.As<GlobalVar>()) absl::StrAppend(&text, " @", global->name());
  if (node.checked_type()) absl::StrAppend(&text, ": ", ToString(node.checked_type()));
  return ToStr(text + ">");
}

// Null unless the expression is known to be a tuple.
std::optional<int64_t> CountFields(const ExprNode& node) {
  if (node.kind() == ExprKind::kTuple) return node.children().size();
  const TupleType* type = node.checked_type() ? node.checked_type()->As<TupleType>() : nullptr;
  return type != nullptr ? std::optional<int64_t>(type->fields().size()) : std::nullopt;
}

nb::object GetItem(PyObject* self, PyObject* key) {
  const Expr& tuple = Box<Expr>::Of(self);
  int64_t index = ToInt(key, {"TupleGetItem", "index"});
  if (const std::optional<int64_t> count = CountFields(*tuple)) {
    if (index < -*count || index >= *count) {
      Raise(absl::OutOfRangeError(
          absl::StrCat("index ", index, " is out of range for a tuple of ", *count)));
    }
    if (index < 0) index += *count;
  }
  return ToPython(ValueOrRaise(TupleGetItem::Make(tuple, index)));
}

nb::object Iterate(PyObject* self) {
  const Expr& tuple = Box<Expr>::Of(self);
  const std::optional<int64_t> count = CountFields(*tuple);
  if (!count) {
    Raise(WrongKindError("cannot unpack ", nb::repr(self).c_str(),
                         tuple->checked_type()
                             ? ", which is not a tuple"
                             : ", whose type is not known yet; index it instead"));
  }
  return nb::iter(TupleOf(*count, [&](size_t i) {
    return ToPython(ValueOrRaise(TupleGetItem::Make(tuple, static_cast<int64_t>(i))));
  }));
}

nb::object CallExpr(PyObject* self, PyObject* args, PyObject* kwargs) {
  if (kwargs != nullptr && PyDict_GET_SIZE(kwargs) > 0) {
    Raise(WrongKindError("a function takes its arguments by position"));
  }
  return ToPython(ValueOrRaise(Call::Make(Box<Expr>::Of(self), ToExprs(args, {"Call", "args"}))));
}

nb::object WithChildren(nb::handle self, nb::handle children) {
  return ToPython(
      ValueOrRaise(ToNode(self, {"with_children", "self"})
                       ->WithChildren(ToExprs(children, {"with_children", "children"}))));
}

bool HoldsExpr(nb::handle list) {
  for (const nb::handle item : list) {
    if (IfExpr(item) != nullptr) return true;
  }
  return false;
}

Expr ToNestedExpr(nb::handle value, const Place& place, InputForm form, std::optional<DType> bare,
                  int depth) {
  if (const Expr* expr = IfExpr(value)) return *expr;
  const bool is_list = PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
  if (is_list && (form != InputForm::kTensor || HoldsExpr(value))) {
    if (depth > kMaxTypeDepth) {
      Raise(ValueError("tuples may nest at most ", kMaxTypeDepth, " levels deep"));
    }
    // The fields of a list of tensors are tensors, so a list of numbers is one of them.
    const InputForm inner = form == InputForm::kTuple ? InputForm::kTensor : InputForm::kAny;
    return ValueOrRaise(Tuple::Make(ToVector(value, place, [&](nb::handle item, const Place& at) {
      return ToNestedExpr(item, at, inner, bare, depth + 1);
    })));
  }
  if (!is_list && !IsNumber(value) && !IsBareNumber(value) && !IsArray(value))
    RefuseKind(place, "an expression", value);
  if (bare && (is_list || IsBareNumber(value))) {
    return Constant::Make(FromBareLiteral(value, *bare, place));
  }
  return Constant::Make(ToConstantData(value, std::nullopt, place));
}

}  // namespace

const Expr* IfExpr(nb::handle value) { return Box<Expr>::If(value, expr_class); }

Expr ToExpr(nb::handle value, const Place& place, InputForm form, std::optional<DType> bare) {
  return ToNestedExpr(value, place, form, bare, 0);
}

std::vector<Expr> ToExprs(nb::handle values, const Place& place) {
  return ToVector(values, place, [](nb::handle item, const Place& at) { return ToExpr(item, at); });
}

const Expr& ToNode(nb::handle value, const Place& place, std::optional<ExprKind> kind) {
  const Expr* expr = IfExpr(value);
  if (expr != nullptr && (!kind || (*expr)->kind() == *kind)) return *expr;
  if (!kind) RefuseKind(place, "an expression", value);
  RefuseKind(place, absl::StrCat(kind == ExprKind::kOp ? "an " : "a ", NameOf(*kind)), value);
}

nb::object ToPython(Expr expr) {
  if (!expr) return nb::none();
  const ExprNode* node = expr.get();
  if (!node->IsUnique()) {
    if (const auto found = objects.find(node); found != objects.end()) {
      return nb::borrow(found->second);
    }
  }
  nb::object object = Box<Expr>::New(classes[static_cast<int>(node->kind())], std::move(expr));
  objects.emplace(node, object.ptr());
  // Ops live for ever and are read all the time, so their objects stay too.
  if (node->kind() == ExprKind::kOp) object.inc_ref();
  return object;
}

Class NodeClass(ExprKind kind, const char* doc, Constructor constructor,
                std::vector<PyType_Slot> slots) {
  Class builder({.name = absl::StrCat("opforge.", NameOf(kind)),
                 .doc = doc,
                 .base = expr_class,
                 .constructor = std::move(constructor),
                 .slots = std::move(slots)});
  classes[static_cast<int>(kind)] = builder.type();
  return builder;
}

void BindExpr(nb::module_& module) {
  expr_class =
      Class({.name = "opforge.Expr",
             .doc = "A node of a program. Nodes are immutable, and == is identity.\n\n"
                    "`e[i]` takes a field of a tuple, and `f(x, y)` calls a function.\n"
                    "`+ - * / @` and unary minus call the ops that an op set names for them.",
             .layout = {sizeof(Box<Expr>), Delete},
             .slots = WithOperators({SlotOf<Hash>(Py_tp_hash), SlotOf<Repr>(Py_tp_repr),
                                     SlotOf<TextOf>(Py_tp_str), SlotOf<GetItem>(Py_mp_subscript),
                                     SlotOf<Iterate>(Py_tp_iter), SlotOf<CallExpr>(Py_tp_call)}),
             .flags = Py_TPFLAGS_BASETYPE})
          .Property<CheckedType>("checked_type", "The type, or None until it is known.")
          .Property<SpanOf>("span", "Where it came from, or None.")
          .Property<Children>("children", "The nodes right below it, from left to right.")
          .Property<HasEffects>("has_effects", "Whether it is, or holds, a call with effects.")
          // Makes NumPy leave `array + expr` to the expression.
          .Set("__array_ufunc__", nb::none())
          .Method("with_children", WithChildren, Any("children"),
                  "A node like this one with other children, checked anew.")
          .Method("__reduce__", ReduceToJson)
          .Finish(module);
}

}  // namespace opforge::python
