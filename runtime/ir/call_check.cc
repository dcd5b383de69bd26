#include "runtime/ir/call_check.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "opforge/core/borrowed.h"
#include "opforge/core/hash.h"
#include "opforge/core/reflection.h"
#include "opforge/core/value.h"
#include "opforge/ir/local_names.h"
#include "opforge/ir/premises.h"
#include "opforge/ir/rule_runner.h"
#include "opforge/ir/type_relation.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

using Types = absl::InlinedVector<Type, 4>;

bool HasElements(const Expr& arg) {
  return arg->kind() == ExprKind::kConstant || (arg->knowledge() && arg->knowledge()->value);
}

// Most calls on small tensors of floats are on data, so theirs are only looked for if the first
// input has some.
bool MayHaveKnownElements(const Type& result, absl::Span<const Expr> args) {
  if (const auto* tuple = result->As<TupleType>()) {
    return std::ranges::any_of(tuple->fields(), [](const Type& field) {
      return CanHaveKnownElements(field->As<TensorType>());
    });
  }
  const auto* tensor = result->As<TensorType>();
  if (tensor != nullptr && KindOf(tensor->dtype()) == DTypeKind::kFloat && !args.empty() &&
      !HasElements(args[0]) &&
      (args[0]->kind() != ExprKind::kTuple ||
       std::ranges::none_of(args[0]->children(), HasElements))) {
    return false;
  }
  return CanHaveKnownElements(tensor);
}

// `types` has those of the arguments and then a null, as it does again afterwards. `is_repeatable`
// says whether any call with these types, attrs and facts would find the same.
absl::Status RunRule(const Op& op, absl::Span<const Expr> args, const Attrs& attrs,
                     absl::Span<Type> types, Premises&& premises, CheckedCall& checked,
                     bool& is_repeatable) {
  Type& result = types.back();
  const absl::Cleanup forget_result = [&] { result = nullptr; };
  const auto values = ConstantValues(args);
  TypeReporter reporter(types, values, &premises);
  OPFORGE_RETURN_IF_ERROR(op.ApplyRelation(attrs, reporter));
  if (!result || !result->is_complete()) return absl::OkStatus();
  if (const absl::Status status = premises.Conclude(result); !status.ok()) {
    return Annotate(status, op.name() + ": ",
                    "\n  in " + op.DescribeCall(reporter.types().first(args.size()), attrs));
  }
  is_repeatable = !result->has_generated_names();
  for (size_t i = 0; i < args.size() && is_repeatable; ++i) is_repeatable = !reporter.asked_for(i);
  Ref<KnownValue> value;
  if (op.extras().elements != nullptr && MayHaveKnownElements(result, args)) {
    value = op.info().runner->elements(*op.info().descriptor, attrs, reporter);
    is_repeatable = false;
  }
  checked = {std::move(result), std::move(premises).Finish(std::move(value))};
  return absl::OkStatus();
}

// A call that this thread has checked lately, with all that a compiled rule sees unless it asks for
// elements. A network repeats its layers, so most calls can share the type and the attrs of one.
struct RecentCall {
  const OpInfo* op = nullptr;
  Attrs attrs;
  Facts facts;
  Types types;
  CheckedCall checked;
  // Attrs with NaNs of different bits are equal, so those with floats are not shared.
  bool has_floats = false;
};

struct RecentCalls {
  // Comparing and keeping a call cost as much as a short rule, so where calls do not repeat, only
  // a few are tried.
  bool TakesTurn() {
    ++misses;
    return misses <= 4 || misses % 16 == 0;
  }

  // The later first.
  std::array<RecentCall, 2> calls;
  uint32_t misses = 0;
};

// Where such a call may be. Hashing its attrs would cost as much as many a rule.
RecentCalls& RecentCallsLike(const Op& op, absl::Span<const Type> types) {
  using Table = std::array<RecentCalls, 256>;
  static thread_local const std::unique_ptr<Table> table = std::make_unique<Table>();
  // Every call comes here, so a tensor gets a quicker hash than HashType's.
  uint64_t hash = op.index();
  for (const Type& type : types) {
    if (const auto* tensor = type->As<TensorType>()) {
      hash = hash * 1021 + static_cast<uint64_t>(tensor->dtype());
      for (const Dim& dim : tensor->shape()) hash = hash * 1021 + dim.Hash();
    } else {
      hash = HashMix(hash, HashType(type.get()));
    }
  }
  return (*table)[HashMix(0, hash) % table->size()];
}

// Whether a field is of this kind, or is a list or an optional of it.
bool HasField(const Attrs& attrs, ValueKind kind) {
  return attrs && std::ranges::any_of(attrs.type().fields, [kind](const Field& field) {
           return Innermost(*field.type).kind == kind;
         });
}

absl::Status CheckOpCall(const Op& op, absl::Span<const Expr> args, Attrs& attrs,
                         CheckedCall& checked) {
  Borrowed<TypeNode> borrowed(args.size() + 1);
  for (size_t i = 0; i < args.size(); ++i) {
    if (!args[i]->checked_type()) return absl::OkStatus();
    borrowed.Set(i, args[i]->checked_type());
  }
  const absl::Span<Type> types = borrowed.refs();
  bool is_repeatable = false;
  if (op.info().descriptor == nullptr) {
    // A relation that is written by hand may assign to the types of the arguments too.
    Types own(types.begin(), types.end());
    return RunRule(op, args, attrs, absl::MakeSpan(own), Premises(args), checked, is_repeatable);
  }
  const absl::Span<const Type> given = types.first(args.size());
  Premises premises(args);
  RecentCalls& recent = RecentCallsLike(op, given);
  if (!recent.TakesTurn()) {
    return RunRule(op, args, attrs, types, std::move(premises), checked, is_repeatable);
  }
  for (const RecentCall& call : recent.calls) {
    if (call.op == &op.info() && call.facts == premises.facts() &&
        std::ranges::equal(call.types, given,
                           [](const Type& a, const Type& b) { return TypesEqual(a, b); }) &&
        call.attrs == attrs &&
        (op.extras().elements == nullptr || !MayHaveKnownElements(call.checked.type, args))) {
      recent.misses = 0;
      if (!call.has_floats) attrs = call.attrs;
      checked = call.checked;
      return absl::OkStatus();
    }
  }
  Facts facts = premises.facts();
  OPFORGE_RETURN_IF_ERROR(
      RunRule(op, args, attrs, types, std::move(premises), checked, is_repeatable));
  // A tensor must not outlive its call, and equal function types may spell their names differently.
  const auto is_function = [](const Type& type) { return type->kind() == TypeKind::kFunc; };
  if (is_repeatable && !HasField(attrs, ValueKind::kTensor) &&
      !HasField(attrs, ValueKind::kStruct) && std::ranges::none_of(given, is_function)) {
    recent.calls[1] = std::move(recent.calls[0]);
    recent.calls[0] = {.op = &op.info(),
                       .attrs = attrs,
                       .facts = std::move(facts),
                       .types = Types(given.begin(), given.end()),
                       .checked = checked,
                       .has_floats = HasField(attrs, ValueKind::kFloat)};
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckOperands(absl::Span<const Expr> operands) {
  for (const Expr& operand : operands) {
    if (!operand) return WrongKindError("an operand is null");
    if (const auto* op = operand->As<Op>()) {
      return WrongKindError("the op ", op->name(), " can be called, but is not a value");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::Span<const Expr>> SettleOmitted(const Op& op, absl::Span<const Expr> args,
                                                     std::vector<Expr>& filled) {
  const std::vector<Argument>& inputs = op.arguments();
  if (args.size() > inputs.size()) return args;
  while (!args.empty() && inputs[args.size() - 1].optional && IsOmitted(args.back())) {
    args.remove_suffix(1);
  }
  for (size_t i = 0; i < args.size(); ++i) {
    if (args[i]) continue;
    if (!inputs[i].optional) return WrongKindError(op.name(), ": ", inputs[i].name, " is null");
    if (filled.empty()) filled.assign(args.begin(), args.end());
    filled[i] = Omitted();
  }
  return filled.empty() ? args : filled;
}

absl::Status CheckCall(const Expr& callee, absl::Span<const Expr> args, Attrs& attrs,
                       CheckedCall& checked) {
  if (!callee) return WrongKindError("the callee is null");
  OPFORGE_RETURN_IF_ERROR(CheckOperands(args));
  if (const auto* op = callee->As<Op>()) {
    OPFORGE_ASSIGN_OR_RETURN(attrs, op->PrepareCall(args.size(), std::move(attrs)));
    return CheckOpCall(*op, args, attrs, checked);
  }
  if (attrs) return WrongKindError("only a call of an op has attrs");
  Types types;
  if (!callee->checked_type() || !AppendTypes(args, types)) return absl::OkStatus();
  absl::StatusOr<Type> result = ResultOfCall(callee->checked_type(), types, ResultNames::kNew);
  if (!result.ok()) {
    const auto* global = callee->As<GlobalVar>();
    return Annotate(result.status(), global != nullptr ? "@" + global->name() + ": " : "");
  }
  Premises premises(args);
  OPFORGE_RETURN_IF_ERROR(premises.Conclude(*result));
  checked = {*std::move(result), std::move(premises).Finish()};
  return absl::OkStatus();
}

}  // namespace opforge
