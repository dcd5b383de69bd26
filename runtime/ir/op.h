// Op: an entry of the registry, and the callee of a primitive call.
//
//   OPFORGE_ASSIGN_OR_RETURN(Ref<Op> op, Op::Get("nn.conv2d"));
//   OPFORGE_ASSIGN_OR_RETURN(auto patterns, Op::GetAttr<std::string>("TOpPattern"));
//   patterns.get(op, "opaque");
//
// An op whose meaning or signature has changed has a form for each range of its set's versions.
// Each form is an Op of its own, under the same name, so a call records its version by its callee.
//
// Ops, and everything that they return a reference to, live as long as the process. Nothing here
// takes a lock, even while another thread registers. "opforge/ir/op_registry.h" defines ops by
// hand.

#ifndef OPFORGE_IR_OP_H_
#define OPFORGE_IR_OP_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opforge/core/attrs.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/value.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/type_relation.h"

namespace opforge {

// The op attribute that computes an op. See "opforge/eval/kernel.h".
inline constexpr std::string_view kKernelAttr = "FTVMCompute";
using Kernel = std::function<absl::Status(KernelCall& call)>;

// The op attribute that builds an op out of other ops, given arguments that have types.
inline constexpr std::string_view kBodyAttr = "FExpandBody";
using Body = std::function<absl::StatusOr<Expr>(absl::Span<const Expr> args, const Attrs& attrs)>;

struct Argument {
  std::string name;
  // "Tensor", "Tuple", "Any" or "Function" for an op from a schema.
  std::string type_info;
  std::string description;
  bool optional = false;
};

// Everything about an op but its attributes. Reopening an op replaces it as a whole.
struct OpInfo {
  std::string description;
  std::vector<Argument> arguments;
  std::string attrs_type_key;
  // Null if the op has no attrs, or if only their key was given.
  const AttrsType* attrs_type = nullptr;
  int32_t num_inputs = -1;
  // How many of the last inputs may be left out.
  int32_t num_optional_inputs = 0;
  int32_t support_level = 10;
  TypeRelation relation;
  bool may_have_effects = false;
  // All three are null for an op that was registered by hand.
  const OpDescriptor* descriptor = nullptr;
  const OpSetDescriptor* op_set = nullptr;
  const CodeRunner* runner = nullptr;
  // The forms before this one, oldest first. Only the newest form lists any.
  std::vector<const Op*> earlier;
};

class GenericOpMap;
template <typename T>
class OpMap;

class Op final : public ExprNode {
 public:
  static constexpr ExprKind kKind = ExprKind::kOp;

  // The newest form, by name or former name. Find gives null where Get gives an error that suggests
  // a name.
  static absl::StatusOr<Ref<Op>> Get(std::string_view name);
  static const Op* Find(std::string_view name);
  // The form that is in force at this version of the op's set.
  static absl::StatusOr<Ref<Op>> Get(std::string_view name, int64_t version);
  static const Op* Find(std::string_view name, int64_t version);

  // The newest form of every op, in the order of their names.
  static std::vector<const Op*> List();

  // The attribute `name` of all ops. It is an error if some op's value is not a T. For a name that
  // no op has, the map is empty.
  template <typename T>
  static absl::StatusOr<OpMap<T>> GetAttr(std::string_view name);
  static GenericOpMap GetGenericAttr(std::string_view name);
  // The names of the attributes that this op has, in order.
  std::vector<std::string_view> ListAttrs() const;

  const std::string& name() const { return name_; }
  const std::string& description() const { return info().description; }
  const std::vector<Argument>& arguments() const { return info().arguments; }
  // -1 for any number. Optional inputs are counted.
  int32_t num_inputs() const { return info().num_inputs; }
  int32_t support_level() const { return info().support_level; }
  // Its named results. Empty if the schema names none.
  std::span<const Output> outputs() const { return extras().outputs; }
  // All defaults for an op that was registered by hand.
  const OpExtras& extras() const {
    return info().descriptor != nullptr ? info().descriptor->extras() : kNoExtras;
  }

  // Null for an op that was registered by hand.
  const OpSetDescriptor* op_set() const { return info().op_set; }
  // The versions of its set in which this form is in force. until() is Versions::kNoEnd, above
  // every version, for a form that has not ended.
  Versions versions() const {
    return info().descriptor != nullptr ? info().descriptor->common().versions : Versions();
  }
  int32_t since() const { return versions().since; }
  int32_t until() const { return versions().until; }
  const Op& newest() const { return *Find(name_); }

  // Empty, null and -1 for an op without attrs. The last two also until its struct is registered.
  const std::string& attrs_type_key() const { return info().attrs_type_key; }
  const AttrsType* attrs_type() const;
  int32_t attrs_type_index() const;
  // The indices of the fields that this op ignores.
  std::span<const uint32_t> unused_fields() const { return extras().unused; }

  // A function over one TypeVar per input and one for the result, with the op's relation as its
  // constraint. Null for an op without a relation.
  Ref<FuncType> op_type() const;
  bool IsPrimitiveOp() const { return info().relation.function != nullptr; }

  const OpInfo& info() const { return *info_.load(std::memory_order_acquire); }
  // Dense, from 0, in the order of registration.
  uint32_t index() const { return index_; }

  // Checks that a call may have this many arguments and these attrs, and returns the attrs that
  // it holds: the defaults in place of null, and with the unused fields reset.
  absl::StatusOr<Attrs> PrepareCall(size_t num_args, Attrs attrs) const;

  // Runs the relation on a call that PrepareCall accepted. An error names the op and shows the
  // call.
  absl::Status ApplyRelation(const Attrs& attrs, TypeReporter& reporter) const;

  // Whether a call that PrepareCall accepted has effects.
  absl::StatusOr<bool> HasEffects(absl::Span<const Expr> args, const Attrs& attrs) const;

  // "take(float32[2, 3], int32[4], axis=1)".
  std::string DescribeCall(absl::Span<const Type> args, const Attrs& attrs) const;

 private:
  friend class Registry;
  Op(std::string name, uint32_t index) : ExprNode(kKind), name_(std::move(name)), index_(index) {}

  std::string name_;
  uint32_t index_;
  std::atomic<const OpInfo*> info_ = nullptr;
};

inline const Op* Call::op() const { return callee()->As<Op>(); }

class OpAttrColumn;

// One attribute of all ops, as an array indexed by op. It shows later registrations too, unless it
// was empty when it was made. A key is an op or any other expression, which has no value.
class GenericOpMap {
 public:
  GenericOpMap() = default;

  // Null if `op` has no value.
  const Value* operator[](const ExprNode& op) const;
  const Value* operator[](const Expr& op) const { return op ? (*this)[*op] : nullptr; }
  size_t count(const Expr& op) const { return (*this)[op] != nullptr ? 1 : 0; }
  Value get(const Expr& op, const Value& fallback) const {
    const Value* value = (*this)[op];
    return value != nullptr ? *value : fallback;
  }

 private:
  friend class Op;
  explicit GenericOpMap(const OpAttrColumn* column) : column_(column) {}

  // An error that names the first op whose value `accepts` refuses.
  absl::Status CheckAll(std::string_view name, bool (*accepts)(const Value&)) const;

  const OpAttrColumn* column_ = nullptr;
};

// As GenericOpMap, for values of one type.
template <typename T>
class OpMap {
 public:
  const T* operator[](const Expr& op) const {
    const Value* value = generic_[op];
    return value != nullptr ? value->As<T>() : nullptr;
  }
  size_t count(const Expr& op) const { return (*this)[op] != nullptr ? 1 : 0; }
  T get(const Expr& op, const T& fallback) const {
    const T* value = (*this)[op];
    return value != nullptr ? *value : fallback;
  }

 private:
  friend class Op;
  explicit OpMap(GenericOpMap generic) : generic_(generic) {}

  GenericOpMap generic_;
};

template <typename T>
absl::StatusOr<OpMap<T>> Op::GetAttr(std::string_view name) {
  const GenericOpMap generic = GetGenericAttr(name);
  OPFORGE_RETURN_IF_ERROR(
      generic.CheckAll(name, [](const Value& value) { return value.As<T>() != nullptr; }));
  return OpMap<T>(generic);
}

}  // namespace opforge

#endif  // OPFORGE_IR_OP_H_
