#include "opforge/ir/expr.h"

#include <algorithm>
#include <memory>
#include <new>

#include "absl/container/inlined_vector.h"
#include "opforge/core/value.h"
#include "opforge/ir/known.h"
#include "opforge/ir/local_names.h"
#include "opforge/ir/op.h"
#include "opforge/ir/premises.h"
#include "opforge/ir/unify.h"
#include "runtime/ir/call_check.h"

namespace opforge {
namespace {

// A type with a missing part tells nothing that can be kept.
Type IfComplete(Type type) { return type && type->is_complete() ? std::move(type) : nullptr; }

// For a node that has the value of `known`, once `children` have been evaluated.
Ref<Knowledge> KnowledgeOf(absl::Span<const Expr> children, KnownView known) {
  const Ref<Knowledge> inherited = Knowledge::Inherit(children);
  return Knowledge::Extend(inherited, FactsIn(inherited.get()), {}, known.Share());
}

// The type of a branch, with the other's dims wherever its own conditions make them equal.
Type AgreeingWith(const Type& type, const Facts& facts, const Type& other) {
  if (facts.empty() || type->kind() != other->kind()) return type;
  if (const auto* tuple = type->As<TupleType>()) {
    const std::span<const Type> others = other->As<TupleType>()->fields();
    std::vector<Type> fields(tuple->fields().begin(), tuple->fields().end());
    for (size_t i = 0; i < std::min(fields.size(), others.size()); ++i) {
      fields[i] = AgreeingWith(fields[i], facts, others[i]);
    }
    return TupleType::Make(std::move(fields)).value_or(Ref<TupleType>(tuple));
  }
  const auto* tensor = type->As<TensorType>();
  if (tensor == nullptr || tensor->rank() != other->As<TensorType>()->rank()) return type;
  std::vector<Dim> shape(tensor->shape().begin(), tensor->shape().end());
  for (size_t i = 0; i < shape.size(); ++i) {
    const Dim& wanted = other->As<TensorType>()->shape()[i];
    if (facts.Equal(shape[i], wanted) == Truth::kTrue) shape[i] = wanted;
  }
  return TensorType::Make(shape, tensor->dtype()).value_or(Ref<TensorType>(tensor));
}

absl::StatusOr<Type> TypeOfIf(const ExprNode& a, const ExprNode& b) {
  if (!a.checked_type() || !b.checked_type()) return Type();
  const Type first = AgreeingWith(a.checked_type(), FactsOf(a), b.checked_type());
  const Type second = AgreeingWith(b.checked_type(), FactsOf(b), first);
  OPFORGE_ASSIGN_OR_RETURN(Type either, JoinTypes(first, second));
  if (first->has_unknown_dims() || second->has_unknown_dims()) return either;
  return NameUnknownDims(either);
}

// Checks a value against the type that `what` is declared with.
absl::Status CheckDeclared(const Type& declared, const Type& actual, std::string_view what) {
  if (!declared || !actual || UnifyTypes(declared, actual).ok()) return absl::OkStatus();
  return TypeCheckError(what, " is declared as ", ToString(declared), ", but is ",
                        ToString(actual));
}

absl::Status CheckParams(absl::Span<const Expr> params) {
  std::vector<const Var*> sorted;
  for (const Expr& param : params) {
    const Var* var = param ? param->As<Var>() : nullptr;
    if (var == nullptr) return WrongKindError("a function's parameters must be variables");
    sorted.push_back(var);
  }
  std::ranges::sort(sorted);
  const auto repeat = std::ranges::adjacent_find(sorted);
  if (repeat == sorted.end()) return absl::OkStatus();
  return ValueError("the parameter ", (*repeat)->name(), " is given twice");
}

template <typename T>
absl::StatusOr<Expr> AsExpr(absl::StatusOr<Ref<T>> made) {
  if (!made.ok()) return std::move(made).status();
  return Expr(*std::move(made));
}

}  // namespace

std::string_view NameOf(ExprKind kind) {
  constexpr std::string_view kNames[] = {"Op",   "Var",     "GlobalVar",    "Constant",
                                         "Call", "Tuple",   "TupleGetItem", "Let",
                                         "If",   "Function"};
  return kNames[static_cast<int>(kind)];
}

template <typename T>
T* ExprNode::New(absl::Span<const Expr> first, absl::Span<const Expr> rest, Type type,
                 Ref<Span> span, Ref<Knowledge> knowledge) {
  const size_t count = first.size() + rest.size();
  auto* children = static_cast<Expr*>(::operator new(count * sizeof(Expr) + sizeof(T)));
  if (T::kKind == ExprKind::kCall && first[0]->kind() == ExprKind::kOp) {
    // An op lives for ever, so its calls are not counted, and threads do not contend for its count.
    new (children) Expr(Expr::Adopt(first[0].get()));
  } else {
    std::uninitialized_copy(first.begin(), first.end(), children);
  }
  std::uninitialized_copy(rest.begin(), rest.end(), children + first.size());
  T* node = new (children + count) T;
  ExprNode& base = *node;
  base.num_children_ = static_cast<uint32_t>(count);
  if (!type) base.flags_ |= kUntyped;
  if (T::kKind == ExprKind::kGlobalVar) base.flags_ |= kHasGlobals;
  if (T::kKind == ExprKind::kLet || T::kKind == ExprKind::kFunction) base.flags_ |= kHasBinders;
  for (const Expr& child : base.children()) base.flags_ |= child->flags_;
  base.type_ = std::move(type);
  base.span_ = std::move(span);
  base.knowledge_ = knowledge.release();
  return node;
}

void ExprNode::Destroy(const ExprNode* node) {
  absl::InlinedVector<const ExprNode*, 16> doomed = {node};
  while (!doomed.empty()) {
    node = doomed.back();
    doomed.pop_back();
    const absl::Span<const Expr> children = node->children();
    for (const Expr& child : children) {
      if (child->kind() != ExprKind::kOp && child->Release()) doomed.push_back(child.get());
    }
    Ref<Knowledge>::Adopt(node->knowledge_);
    // The other kinds add nothing that needs destroying, and an Op is never released.
    if (const auto* call = node->As<Call>()) {
      std::destroy_at(call);
    } else if (const auto* var = node->As<Var>()) {
      std::destroy_at(var);
    } else if (const auto* global = node->As<GlobalVar>()) {
      std::destroy_at(global);
    } else if (const auto* constant = node->As<Constant>()) {
      std::destroy_at(constant);
    } else if (const auto* function = node->As<Function>()) {
      std::destroy_at(function);
    } else {
      node->~ExprNode();
    }
    ::operator delete(const_cast<Expr*>(children.data()));
  }
}

absl::StatusOr<Expr> ExprNode::WithChildren(absl::Span<const Expr> children) const {
  if (children == this->children()) return Expr(this);
  if (children.size() != num_children_) {
    return ValueError("this ", NameOf(kind_), " has ", num_children_, " children, not ",
                      children.size());
  }
  switch (kind_) {
    case ExprKind::kCall:
      return AsExpr(Call::Make(children[0], children.subspan(1), As<Call>()->attrs(), span_));
    case ExprKind::kTuple:
      return AsExpr(Tuple::Make(children, span_));
    case ExprKind::kTupleGetItem:
      return AsExpr(TupleGetItem::Make(children[0], As<TupleGetItem>()->index(), span_));
    case ExprKind::kLet:
      return AsExpr(Let::Make(Ref<Var>(children[0] ? children[0]->As<Var>() : nullptr), children[1],
                              children[2], span_));
    case ExprKind::kIf:
      return AsExpr(If::Make(children[0], children[1], children[2], span_));
    default:
      return AsExpr(Function::Make(children.first(children.size() - 1), children.back(),
                                   As<Function>()->options()));
  }
}

Ref<Var> Var::Make(std::string name, Type type, Ref<Span> span) {
  Var* var = New<Var>({}, {}, IfComplete(std::move(type)), std::move(span), nullptr);
  var->name_ = std::move(name);
  return Ref<Var>::Adopt(var);
}

Ref<Var> Var::StandingFor(const Expr& expr) {
  return Ref<Var>::Adopt(
      New<Var>({}, {}, expr->checked_type(), nullptr, KnowledgeOf({&expr, 1}, KnownView(*expr))));
}

Ref<GlobalVar> GlobalVar::Make(std::string name, Type type, Ref<Span> span) {
  auto* global = New<GlobalVar>({}, {}, IfComplete(std::move(type)), std::move(span), nullptr);
  global->name_ = std::move(name);
  return Ref<GlobalVar>::Adopt(global);
}

Ref<Constant> Constant::Make(Tensor data, Ref<Span> span) {
  auto* constant = New<Constant>({}, {}, data.type(), std::move(span), nullptr);
  constant->data_ = std::move(data);
  return Ref<Constant>::Adopt(constant);
}

absl::InlinedVector<const Tensor*, 8> ConstantValues(absl::Span<const Expr> args) {
  absl::InlinedVector<const Tensor*, 8> values;
  for (const Expr& arg : args) {
    const auto* constant = arg->As<Constant>();
    if (constant != nullptr) {
      values.push_back(&constant->data());
    } else {
      values.push_back(arg->knowledge() != nullptr ? KnownTensor(*arg) : nullptr);
    }
  }
  return values;
}

absl::StatusOr<Ref<Call>> Call::Make(const Expr& callee, absl::Span<const Expr> args, Attrs attrs,
                                     Ref<Span> span) {
  const Op* op = callee ? callee->As<Op>() : nullptr;
  std::vector<Expr> filled;
  if (op != nullptr && std::ranges::any_of(args, [](const Expr& arg) { return IsOmitted(arg); })) {
    absl::StatusOr<absl::Span<const Expr>> settled = SettleOmitted(*op, args, filled);
    if (!settled.ok()) return AtSpan(settled.status(), span);
    args = *settled;
  }
  CheckedCall checked;
  if (const absl::Status status = CheckCall(callee, args, attrs, checked); !status.ok()) {
    return AtSpan(status, span);
  }
  bool has_effects = false;
  if (op != nullptr && op->info().may_have_effects) {
    const absl::StatusOr<bool> answer = op->HasEffects(args, attrs);
    if (!answer.ok()) return AtSpan(answer.status(), span);
    has_effects = *answer;
  }
  Call* call = New<Call>({&callee, 1}, args, std::move(checked.type), std::move(span),
                         std::move(checked.knowledge));
  if (attrs.has_named_dims()) call->set_has_dims_in_attrs();
  if (has_effects) call->set_has_effects();
  call->attrs_ = std::move(attrs);
  return Ref<Call>::Adopt(call);
}

absl::StatusOr<Ref<Tuple>> Tuple::Make(absl::Span<const Expr> fields, Ref<Span> span) {
  OPFORGE_RETURN_IF_ERROR(CheckOperands(fields));
  Type type;
  if (std::vector<Type> types; AppendTypes(fields, types)) {
    absl::StatusOr<Ref<TupleType>> made = TupleType::Make(std::move(types));
    if (!made.ok()) return AtSpan(made.status(), span);
    type = *std::move(made);
  }
  return Ref<Tuple>::Adopt(
      New<Tuple>(fields, {}, std::move(type), std::move(span), Knowledge::Inherit(fields)));
}

Expr Omitted() { return *Tuple::Make({}); }

absl::StatusOr<Ref<TupleGetItem>> TupleGetItem::Make(const Expr& tuple, int64_t index,
                                                     Ref<Span> span) {
  OPFORGE_RETURN_IF_ERROR(CheckOperands({&tuple, 1}));
  if (index < 0) return AtSpan(ValueError("a tuple's index cannot be ", index), span);
  absl::StatusOr<Type> type =
      tuple->checked_type() ? FieldOfTuple(tuple->checked_type(), index) : Type();
  if (!type.ok()) return AtSpan(type.status(), span);
  const KnownView known = *type ? KnownView(*tuple).field(index) : KnownView();
  auto* item = New<TupleGetItem>({&tuple, 1}, {}, *std::move(type), std::move(span),
                                 KnowledgeOf({&tuple, 1}, known));
  item->index_ = index;
  return Ref<TupleGetItem>::Adopt(item);
}

absl::StatusOr<Ref<Let>> Let::Make(const Ref<Var>& var, const Expr& value, const Expr& body,
                                   Ref<Span> span) {
  if (!var) return WrongKindError("a let must bind a variable");
  const Expr children[] = {var, value, body};
  OPFORGE_RETURN_IF_ERROR(CheckOperands(children));
  OPFORGE_RETURN_IF_ERROR(
      AtSpan(CheckDeclared(var->checked_type(), value->checked_type(), var->name()), span));
  const TypeBindings outside{RenamedByLet(var->checked_type(), value->checked_type())};
  if (outside.dims.empty()) {
    return Ref<Let>::Adopt(New<Let>(children, {}, body->checked_type(), std::move(span),
                                    KnowledgeOf(children, KnownView(*body))));
  }
  // The body may know things of those names, which mean nothing outside it.
  absl::StatusOr<Type> type = SubstituteType(body->checked_type(), outside);
  if (!type.ok()) return AtSpan(type.status(), span);
  return Ref<Let>::Adopt(
      New<Let>(children, {}, *std::move(type), std::move(span), Knowledge::Inherit({&value, 1})));
}

absl::StatusOr<Ref<If>> If::Make(const Expr& cond, const Expr& true_branch,
                                 const Expr& false_branch, Ref<Span> span) {
  const Expr children[] = {cond, true_branch, false_branch};
  OPFORGE_RETURN_IF_ERROR(CheckOperands(children));
  if (cond->checked_type() && !TypesEqual(cond->checked_type(), TensorType::Scalar(DType::kBool))) {
    return AtSpan(TypeCheckError("the condition of an if must be bool[], not ",
                                 ToString(cond->checked_type())),
                  span);
  }
  absl::StatusOr<Type> type = TypeOfIf(*true_branch, *false_branch);
  if (!type.ok()) return AtSpan(type.status(), span);
  return Ref<If>::Adopt(
      New<If>(children, {}, *std::move(type), std::move(span), Knowledge::Inherit({&cond, 1})));
}

absl::StatusOr<Ref<Function>> Function::Make(absl::Span<const Expr> params, const Expr& body,
                                             FunctionOptions options) {
  OPFORGE_RETURN_IF_ERROR(AtSpan(CheckParams(params), options.span));
  OPFORGE_RETURN_IF_ERROR(CheckOperands({&body, 1}));
  if (options.attrs && options.attrs.As<DictAttrs>() == nullptr) {
    return WrongKindError("a function's attributes must be a DictAttrs, not ",
                          NameOf(options.attrs.type()));
  }
  if (std::ranges::any_of(options.type_params, std::logical_not())) {
    return WrongKindError("a type parameter is null");
  }
  Type declared = IfComplete(std::move(options.ret_type));
  OPFORGE_RETURN_IF_ERROR(
      AtSpan(CheckDeclared(declared, body->checked_type(), "the function's result"), options.span));
  const Type& result = declared ? declared : body->checked_type();
  Type type;
  if (std::vector<Type> types; result && AppendTypes(params, types)) {
    absl::StatusOr<Type> made =
        TypeOfFunction(std::move(types), result, *body, declared, options.type_params);
    if (!made.ok()) return AtSpan(made.status(), options.span);
    type = *std::move(made);
  }
  auto* function =
      New<Function>(params, {&body, 1}, std::move(type), std::move(options.span), nullptr);
  function->ret_type_ = std::move(declared);
  function->type_params_ = std::move(options.type_params);
  if (!DictOf(options.attrs).empty()) function->attrs_ = std::move(options.attrs);
  return Ref<Function>::Adopt(function);
}

const Value* Function::GetAttribute(std::string_view key) const {
  const Value::Map& dict = DictOf(attrs_);
  const auto found = dict.find(key);
  return found != dict.end() ? &found->second : nullptr;
}

absl::StatusOr<Ref<Function>> Function::SetAttribute(std::string_view key, Value value) const {
  DictAttrs attributes{.dict = DictOf(attrs_)};
  attributes.dict.insert_or_assign(std::string(key), std::move(value));
  FunctionOptions changed = options();
  OPFORGE_ASSIGN_OR_RETURN(changed.attrs, Attrs::Freeze(std::move(attributes)));
  return Make(params(), body(), std::move(changed));
}

}  // namespace opforge
