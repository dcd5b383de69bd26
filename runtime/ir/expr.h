// The expressions of the IR.
//
//   Ref<Var> x = Var::Make("x", type);
//   OPFORGE_ASSIGN_OR_RETURN(Ref<Op> relu, Op::Get("nn.relu"));
//   OPFORGE_ASSIGN_OR_RETURN(Expr y, Call::Make(relu, {x}));
//   y->checked_type();
//   if (const auto* call = y->As<Call>()) call->args();
//
// Nodes are immutable, shared, and safe to use from any thread. A node whose children have types is
// checked as it is made, and gets its own; otherwise InferType solves the rest later. Destroying a
// graph never recurses.

#ifndef OPFORGE_IR_EXPR_H_
#define OPFORGE_IR_EXPR_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "opforge/core/attrs.h"
#include "opforge/core/errors.h"
#include "opforge/core/ref.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"
#include "opforge/ir/span.h"

namespace opforge {

enum class ExprKind : uint8_t {
  kOp,
  kVar,
  kGlobalVar,
  kConstant,
  kCall,
  kTuple,
  kTupleGetItem,
  kLet,
  kIf,
  kFunction,
};

// The name of the kind's class, such as "TupleGetItem".
std::string_view NameOf(ExprKind kind);

class ExprNode;
class Op;
struct Knowledge;
using Expr = Ref<ExprNode>;

class ExprNode : public RefCounted {
 public:
  ExprKind kind() const { return kind_; }

  // This node as a T, or null if it is of another kind.
  template <typename T>
  const T* As() const {
    return kind_ == T::kKind ? static_cast<const T*>(this) : nullptr;
  }

  // Null until it is known. An Op has Op::op_type() instead.
  const Type& checked_type() const { return type_; }
  // Null if it has none. Spans take no part in equality.
  const Ref<Span>& span() const { return span_; }

  //   Call          the callee, then the arguments
  //   Tuple         the fields
  //   TupleGetItem  the tuple
  //   Let           the variable, the value, the body
  //   If            the condition and the two branches
  //   Function      the parameters, then the body
  absl::Span<const Expr> children() const {
    return {reinterpret_cast<const Expr*>(this) - num_children_, num_children_};
  }

  // A node like this one with other children, checked anew; this node itself if they are the same.
  absl::StatusOr<Expr> WithChildren(absl::Span<const Expr> children) const;

  // Whether this node and all below it have types.
  bool is_typed() const { return (flags_ & kUntyped) == 0; }
  // Whether a GlobalVar occurs in it.
  bool has_globals() const { return (flags_ & kHasGlobals) != 0; }
  // Whether it is, or holds, a Let or a Function.
  bool has_binders() const { return (flags_ & kHasBinders) != 0; }
  // Whether it is, or holds, a call of an op with effects. They happen in post-order, left to
  // right.
  bool has_effects() const { return (flags_ & kHasEffects) != 0; }
  // Whether it is, or holds, a call whose attrs hold a named size.
  bool has_dims_in_attrs() const { return (flags_ & kHasDimsInAttrs) != 0; }

  // Null if no more is known of it than its type. Read it through "opforge/ir/known.h".
  const Knowledge* knowledge() const { return knowledge_; }

  static void Destroy(const ExprNode* node);

 protected:
  explicit ExprNode(ExprKind kind) : kind_(kind) {}
  ~ExprNode() = default;

  // Allocates a T with its children, `first` and then `rest`, in front of it.
  template <typename T>
  static T* New(absl::Span<const Expr> first, absl::Span<const Expr> rest, Type type,
                Ref<Span> span, Ref<Knowledge> knowledge);
  void set_has_effects() { flags_ |= kHasEffects; }
  void set_has_dims_in_attrs() { flags_ |= kHasDimsInAttrs; }

 private:
  static constexpr uint8_t kUntyped = 1, kHasGlobals = 2, kHasBinders = 4, kHasEffects = 8,
                           kHasDimsInAttrs = 16;

  ExprKind kind_;
  uint8_t flags_ = 0;
  uint32_t num_children_ = 0;
  Type type_;
  Ref<Span> span_;
  // Owns a reference, which Destroy releases.
  const Knowledge* knowledge_ = nullptr;
};

// A local variable. Each one is distinct, whatever its name. Its checked_type is the type that it
// was made with, which may be null.
class Var final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kVar;

  static Ref<Var> Make(std::string name, Type type = nullptr, Ref<Span> span = nullptr);
  // A variable of which all is known that is known of `expr`, to stand in for it.
  static Ref<Var> StandingFor(const Expr& expr);
  const std::string& name() const { return name_; }

 private:
  friend class ExprNode;
  Var() : ExprNode(kKind) {}

  std::string name_;
};

// Names a function of a Module. Two of one name mean the same function. InferType on the module
// gives each its function's type.
class GlobalVar final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kGlobalVar;

  static Ref<GlobalVar> Make(std::string name, Type type = nullptr, Ref<Span> span = nullptr);
  const std::string& name() const { return name_; }

 private:
  friend class ExprNode;
  GlobalVar() : ExprNode(kKind) {}

  std::string name_;
};

class Constant final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kConstant;

  // Shares `data`, which must not be null, and must not change afterwards.
  static Ref<Constant> Make(Tensor data, Ref<Span> span = nullptr);
  const Tensor& data() const { return data_; }

 private:
  friend class ExprNode;
  Constant() : ExprNode(kKind) {}

  Tensor data_;
};

// For each argument, its elements if all are known and else null, as a TypeReporter takes them.
absl::InlinedVector<const Tensor*, 8> ConstantValues(absl::Span<const Expr> args);

class Call final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kCall;

  // `callee` is an Op or an expression of a function type. `attrs` must be of the op's own struct;
  // null stands for its defaults. The fields that the op leaves unused are reset. An Op can only
  // be a callee, never the child of any other node. An optional input is left out by null or
  // Omitted(). The call holds Omitted() in its place, unless no later input is given.
  static absl::StatusOr<Ref<Call>> Make(const Expr& callee, absl::Span<const Expr> args,
                                        Attrs attrs = {}, Ref<Span> span = nullptr);

  const Expr& callee() const { return children()[0]; }
  // The callee if it is an Op, else null.
  const Op* op() const;
  absl::Span<const Expr> args() const { return children().subspan(1); }
  // Null unless the callee is an op with attrs.
  const Attrs& attrs() const { return attrs_; }

 private:
  friend class ExprNode;
  Call() : ExprNode(kKind) {}

  Attrs attrs_;
};

class Tuple final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kTuple;

  static absl::StatusOr<Ref<Tuple>> Make(absl::Span<const Expr> fields, Ref<Span> span = nullptr);
  absl::Span<const Expr> fields() const { return children(); }

 private:
  friend class ExprNode;
  Tuple() : ExprNode(kKind) {}
};

// What stands for an optional input or output that is left out: the empty tuple.
Expr Omitted();
// Whether `expr` is null or a Tuple with no fields.
inline bool IsOmitted(const Expr& expr) {
  return !expr || (expr->kind() == ExprKind::kTuple && expr->children().empty());
}
// Whether `type` is that of Omitted().
inline bool IsOmitted(const TypeNode* type) {
  const auto* tuple = type != nullptr ? type->As<TupleType>() : nullptr;
  return tuple != nullptr && tuple->fields().empty();
}

class TupleGetItem final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kTupleGetItem;

  static absl::StatusOr<Ref<TupleGetItem>> Make(const Expr& tuple, int64_t index,
                                                Ref<Span> span = nullptr);
  const Expr& tuple() const { return children()[0]; }
  int64_t index() const { return index_; }

 private:
  friend class ExprNode;
  TupleGetItem() : ExprNode(kKind) {}

  int64_t index_ = 0;
};

// Binds `var` in `body`. If `value` is a Function, `var` is bound in it too, so it can recurse.
class Let final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kLet;

  static absl::StatusOr<Ref<Let>> Make(const Ref<Var>& var, const Expr& value, const Expr& body,
                                       Ref<Span> span = nullptr);
  const Var& var() const { return static_cast<const Var&>(*children()[0]); }
  const Expr& value() const { return children()[1]; }
  const Expr& body() const { return children()[2]; }

 private:
  friend class ExprNode;
  Let() : ExprNode(kKind) {}
};

// Evaluates one branch, chosen by a scalar bool. A dim on which the branches may differ gets a
// new name.
class If final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kIf;

  static absl::StatusOr<Ref<If>> Make(const Expr& cond, const Expr& true_branch,
                                      const Expr& false_branch, Ref<Span> span = nullptr);
  const Expr& cond() const { return children()[0]; }
  const Expr& true_branch() const { return children()[1]; }
  const Expr& false_branch() const { return children()[2]; }

 private:
  friend class ExprNode;
  If() : ExprNode(kKind) {}
};

// The parts of a Function that may be left out.
struct FunctionOptions {
  // The declared result type. A recursive function needs one.
  Type ret_type = nullptr;
  std::vector<Ref<TypeVar>> type_params = {};
  // A DictAttrs, or null.
  Attrs attrs = {};
  Ref<Span> span = nullptr;
};

class Function final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kFunction;

  // The parameters must be distinct Vars.
  static absl::StatusOr<Ref<Function>> Make(absl::Span<const Expr> params, const Expr& body,
                                            FunctionOptions options = {});

  // Each is a Var.
  absl::Span<const Expr> params() const { return children().first(children().size() - 1); }
  const Var& param(size_t index) const { return static_cast<const Var&>(*children()[index]); }
  const Expr& body() const { return children().back(); }
  // As declared, so it may be null. The checked_type, a FuncType, always has one.
  const Type& ret_type() const { return ret_type_; }
  absl::Span<const Ref<TypeVar>> type_params() const { return type_params_; }
  // A DictAttrs, or null if there are no attributes.
  const Attrs& attrs() const { return attrs_; }
  FunctionOptions options() const { return {ret_type_, type_params_, attrs_, span()}; }

  // Null when absent.
  const Value* GetAttribute(std::string_view key) const;
  // A new function with the attribute set.
  absl::StatusOr<Ref<Function>> SetAttribute(std::string_view key, Value value) const;

 private:
  friend class ExprNode;
  Function() : ExprNode(kKind) {}

  Type ret_type_;
  std::vector<Ref<TypeVar>> type_params_;
  Attrs attrs_;
};

}  // namespace opforge

#endif  // OPFORGE_IR_EXPR_H_
