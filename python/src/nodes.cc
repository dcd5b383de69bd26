// The subclasses of opforge.Expr, but for Op.

#include "absl/strings/str_join.h"
#include "opforge/ir/builder.h"
#include "opforge/ir/op.h"
#include "opforge/ir/versions.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/expr.h"
#include "python/src/operands.h"

namespace opforge::python {
namespace {

template <size_t kIndex>
nb::object Child(PyObject* self) {
  return ToPython(NodeOf<ExprNode>(self).children()[kIndex]);
}

template <typename T>
nb::object Name(PyObject* self) {
  return ToStr(NodeOf<T>(self).name());
}

template <typename T>
nb::object MakeVariable(nb::handle name, nb::handle type, nb::handle span) {
  const char* owner = T::kKind == ExprKind::kVar ? "Var" : "GlobalVar";
  std::string text(ToText(name, {owner, "name"}));
  Type declared = ToTypeOrNull(type, {owner, "type"});
  return ToPython(
      T::Make(std::move(text), std::move(declared), ToSpanOrNull(span, {owner, "span"})));
}

nb::object MakeConstant(nb::handle value, nb::handle dtype, nb::handle span) {
  std::optional<DType> wanted;
  if (!dtype.is_none()) wanted = ToDType(dtype, {"const", "dtype"});
  Tensor data = ToConstantData(value, wanted, {"const", "value"});
  return ToPython(Constant::Make(std::move(data), ToSpanOrNull(span, {"const", "span"})));
}

nb::object Data(PyObject* self) {
  return ToPython(NodeOf<Constant>(self).data(), Access::kReadOnly);
}

nb::object MakeCall(nb::handle op, nb::handle args, nb::handle attrs, nb::handle span) {
  const Expr callee = PyUnicode_Check(op.ptr())
                          ? Expr(ValueOrRaise(Op::Get(ToText(op, {"Call", "op"}))))
                          : ToNode(op, {"Call", "op"});
  const auto* primitive = callee->As<Op>();
  const char* owner = primitive != nullptr ? primitive->name().c_str() : "Call";
  const OpDescriptor* schema = primitive != nullptr ? primitive->info().descriptor : nullptr;
  const Attrs* given = IfAttrs(attrs);
  if (given == nullptr && !attrs.is_none()) RefuseKind({owner, "attrs"}, "attrs or None", attrs);
  const nb::tuple items = ToItems(args, {owner, "args"});
  std::vector<Expr> arguments(items.size());
  if (schema != nullptr && items.size() <= schema->inputs.size()) {
    ToOperands(*schema, PySequence_Fast_ITEMS(items.ptr()), given != nullptr ? *given : Attrs(),
               absl::MakeSpan(arguments));
  } else {
    arguments = ToExprs(items, {owner, "args"});
  }
  return ToPython(ValueOrRaise(Call::Make(callee, arguments, given != nullptr ? *given : Attrs(),
                                          ToSpanOrNull(span, {owner, "span"}))));
}

nb::object Args(PyObject* self) { return ToPythonTuple(NodeOf<Call>(self).args()); }

nb::object CallAttrs(PyObject* self) { return ToPython(NodeOf<Call>(self).attrs()); }

nb::object Version(PyObject* self) {
  const Call& call = NodeOf<Call>(self);
  if (call.op() == nullptr || call.op()->op_set() == nullptr) return nb::none();
  return nb::int_(VersionsOf(call).since);
}

// An ordinary attribute, or else the output of that name.
nb::object AttributeOfCall(PyObject* self, PyObject* name) {
  if (PyObject* found = PyObject_GenericGetAttr(self, name)) return nb::steal(found);
  const Call& call = NodeOf<Call>(self);
  if (call.op() == nullptr || PyErr_ExceptionMatches(PyExc_AttributeError) == 0) {
    nb::raise_python_error();
  }
  const nb::python_error missing;
  const std::string_view wanted = ToText(name, {"getattr", "name"});
  const std::span<const Output> outputs = call.op()->outputs();
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (wanted == PythonName(outputs[i].name)) return ToPython(ValueOrRaise(OutputOf(call, i)));
  }
  if (outputs.empty()) throw nb::python_error(missing);
  const auto add_name = [](std::string* out, const Output& output) { *out += output.name; };
  const std::string message = absl::StrCat(call.op()->name(), " has no output '", wanted,
                                           "'; it has ", absl::StrJoin(outputs, ", ", add_name));
  PyErr_SetString(PyExc_AttributeError, message.c_str());
  nb::raise_python_error();
}

nb::object MakeTuple(nb::handle fields, nb::handle span) {
  return ToPython(ValueOrRaise(
      Tuple::Make(ToExprs(fields, {"Tuple", "fields"}), ToSpanOrNull(span, {"Tuple", "span"}))));
}

nb::object Fields(PyObject* self) { return ToPythonTuple(NodeOf<Tuple>(self).fields()); }

nb::object MakeTupleGetItem(nb::handle tuple, nb::handle index, nb::handle span) {
  const char* owner = "TupleGetItem";
  return ToPython(ValueOrRaise(TupleGetItem::Make(ToExpr(tuple, {owner, "tuple"}),
                                                  ToInt(index, {owner, "index"}),
                                                  ToSpanOrNull(span, {owner, "span"}))));
}

nb::object Index(PyObject* self) { return nb::int_(NodeOf<TupleGetItem>(self).index()); }

nb::object MakeLet(nb::handle var, nb::handle value, nb::handle body, nb::handle span) {
  return ToPython(
      ValueOrRaise(Let::Make(ToNode<Var>(var, {"Let", "var"}), ToExpr(value, {"Let", "value"}),
                             ToExpr(body, {"Let", "body"}), ToSpanOrNull(span, {"Let", "span"}))));
}

nb::object MakeIf(nb::handle cond, nb::handle true_branch, nb::handle false_branch,
                  nb::handle span) {
  return ToPython(ValueOrRaise(
      If::Make(ToExpr(cond, {"If", "cond"}), ToExpr(true_branch, {"If", "true_branch"}),
               ToExpr(false_branch, {"If", "false_branch"}), ToSpanOrNull(span, {"If", "span"}))));
}

nb::object MakeFunction(nb::handle params, nb::handle body, nb::handle ret_type,
                        nb::handle type_params, nb::handle attrs, nb::handle span) {
  const char* owner = "Function";
  const std::vector<Expr> vars = ToVector(
      params, {owner, "params"},
      [](nb::handle param, const Place& place) { return ToNode(param, place, ExprKind::kVar); });
  FunctionOptions options = {.ret_type = ToTypeOrNull(ret_type, {owner, "ret_type"}),
                             .attrs = ToDictAttrs(attrs, {owner, "attrs"}),
                             .span = ToSpanOrNull(span, {owner, "span"})};
  if (!type_params.is_none()) {
    options.type_params = ToVector(type_params, {owner, "type_params"}, ToTypeVar);
  }
  return ToPython(
      ValueOrRaise(Function::Make(vars, ToExpr(body, {owner, "body"}), std::move(options))));
}

nb::object Params(PyObject* self) { return ToPythonTuple(NodeOf<Function>(self).params()); }

nb::object FunctionBody(PyObject* self) { return ToPython(NodeOf<Function>(self).body()); }

nb::object RetType(PyObject* self) { return ToPython(NodeOf<Function>(self).ret_type()); }

nb::object TypeParams(PyObject* self) {
  return ToPythonTuple(NodeOf<Function>(self).type_params());
}

nb::object FunctionAttrs(PyObject* self) {
  return DictAttrsToPython(NodeOf<Function>(self).attrs());
}

nb::object GetAttribute(nb::handle self, nb::handle key, nb::handle fallback) {
  const Value* value = ToNode<Function>(self, {"get_attribute", "self"})
                           ->GetAttribute(ToText(key, {"get_attribute", "key"}));
  return value != nullptr ? ValueToPython(*value) : nb::borrow(fallback);
}

nb::object SetAttribute(nb::handle self, nb::handle key, nb::handle value) {
  const std::string name(ToText(key, {"set_attribute", "key"}));
  return ToPython(
      ValueOrRaise(ToNode<Function>(self, {"set_attribute", "self"})
                       ->SetAttribute(name, ToValue(value, {"set_attribute", name.c_str()}))));
}

}  // namespace

void BindNodes(nb::module_& module) {
  NodeClass(ExprKind::kVar,
            "A local variable. Each one is distinct, whatever its name. Without a type, "
            "infer_type\nfinds one.",
            ConstructorOf<MakeVariable<Var>>("Var", {"name", "type", "span"}, 1))
      .Property<Name<Var>>("name", "The name, which may be any string.")
      .MatchArgs({"name", "checked_type"})
      .Finish(module);

  NodeClass(ExprKind::kGlobalVar, "Names a function of a Module.",
            ConstructorOf<MakeVariable<GlobalVar>>("GlobalVar", {"name", "type", "span"}, 1))
      .Property<Name<GlobalVar>>("name", "The function's name in its module.")
      .MatchArgs({"name"})
      .Finish(module);

  NodeClass(ExprKind::kConstant,
            "A tensor in a program, which keeps its own copy of the elements.\n\n"
            "`value` is an array, a number or a nested list. Python's ints become int32 and its "
            "floats\nfloat32, unless `dtype` says otherwise.",
            ConstructorOf<MakeConstant>("Constant", {"value", "dtype", "span"}, 1))
      .Property<Data>("data", "The elements, as a read-only Tensor.")
      .MatchArgs({"data"})
      .Finish(module);

  NodeClass(
      ExprKind::kCall,
      "A call of an op or of a function. It is checked at once if its arguments have types.\n\n"
      "Each of the op's named outputs is an attribute, which is None if it is left out.",
      ConstructorOf<MakeCall>("Call", {"op", "args", "attrs", "span"}, 2),
      {SlotOf<AttributeOfCall>(Py_tp_getattro)})
      .Property<Version>("version",
                         "The first version of its op's set in which it is valid, or None.")
      .Property<Child<0>>("op", "The Op, or the expression that gives the function.")
      .Property<Args>("args", "The arguments.")
      .Property<CallAttrs>("attrs", "The options, or None if the callee has none.")
      .MatchArgs({"op", "args", "attrs"})
      .Finish(module);

  NodeClass(ExprKind::kTuple, "Several values as one.",
            ConstructorOf<MakeTuple>("Tuple", {"fields", "span"}, 1))
      .Property<Fields>("fields", "The values.")
      .MatchArgs({"fields"})
      .Finish(module);

  NodeClass(ExprKind::kTupleGetItem, "One field of a tuple.",
            ConstructorOf<MakeTupleGetItem>("TupleGetItem", {"tuple", "index", "span"}, 2))
      .Property<Child<0>>("tuple", "The expression that gives the tuple.")
      .Property<Index>("index", "The position of the field, from 0.")
      .MatchArgs({"tuple", "index"})
      .Finish(module);

  NodeClass(ExprKind::kLet,
            "Binds `var` in `body`. If `value` is a Function, `var` is bound in it too.",
            ConstructorOf<MakeLet>("Let", {"var", "value", "body", "span"}, 3))
      .Property<Child<0>>("var", "The variable.")
      .Property<Child<1>>("value", "What the variable stands for.")
      .Property<Child<2>>("body", "The result.")
      .MatchArgs({"var", "value", "body"})
      .Finish(module);

  NodeClass(ExprKind::kIf, "Evaluates one of two branches.",
            ConstructorOf<MakeIf>("If", {"cond", "true_branch", "false_branch", "span"}, 3))
      .Property<Child<0>>("cond", "A scalar bool.")
      .Property<Child<1>>("true_branch", "The result if the condition holds.")
      .Property<Child<2>>("false_branch", "The result if it does not.")
      .MatchArgs({"cond", "true_branch", "false_branch"})
      .Finish(module);

  NodeClass(ExprKind::kFunction, "A function. One that calls itself must declare its `ret_type`.",
            ConstructorOf<MakeFunction>(
                "Function", {"params", "body", "ret_type", "type_params", "attrs", "span"}, 2))
      .Property<Params>("params", "The Vars that a call binds.")
      .Property<FunctionBody>("body", "The result.")
      .Property<RetType>("ret_type", "The declared type of the result, or None.")
      .Property<TypeParams>("type_params", "The TypeVars that a call binds.")
      .Property<FunctionAttrs>("attrs", "The attributes, as a DictAttrs.")
      .Method("get_attribute", GetAttribute, Any("key"), Any("default") = nb::none(),
              "The attribute, or `default` if the function lacks it.")
      .Method("set_attribute", SetAttribute, Any("key"), Any("value"),
              "A new function with the attribute set.")
      .MatchArgs({"params", "body"})
      .Finish(module);
}

}  // namespace opforge::python
