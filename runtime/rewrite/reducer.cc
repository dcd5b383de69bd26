#include "runtime/rewrite/reducer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/hash/hash.h"
#include "opforge/core/errors.h"
#include "opforge/eval/constants.h"
#include "opforge/eval/fold_constants.h"
#include "opforge/eval/prepared_op.h"
#include "opforge/ir/known.h"
#include "opforge/passes/eliminate.h"

namespace opforge::rewrite {
namespace {

// The op attribute that marks a conversion of quantized numbers to real ones.
constexpr char kDequantizesAttr[] = "dequantizes";

// Constants may grow by this share of their size, and by these bytes beyond it.
constexpr int64_t kGrowthDivisor = 12;
constexpr int64_t kFreeGrowth = 48 << 10;
// A value no larger than a shape costs less than the call that gives it.
constexpr int64_t kNegligibleBytes = 64;

bool IsAllKnown(const KnownValue& value) {
  const auto is_unknown = [](const KnownValue::Real& real) {
    return !real.number && (real.numerator.is_unknown() || real.denominator.is_unknown());
  };
  return std::ranges::none_of(value.integers, &Dim::is_unknown) &&
         std::ranges::none_of(value.reals, is_unknown);
}

bool SameElements(const KnownValue& a, const KnownValue& b) {
  const auto same = [](const KnownValue::Real& x, const KnownValue::Real& y) {
    if (!x.number || !y.number) {
      return x.number == y.number && x.numerator == y.numerator && x.denominator == y.denominator;
    }
    return std::bit_cast<uint64_t>(*x.number) == std::bit_cast<uint64_t>(*y.number);
  };
  return a.integers == b.integers && std::ranges::equal(a.reals, b.reals, same) &&
         a.provisos == b.provisos;
}

uint64_t HashElements(const KnownValue& value) {
  uint64_t hash = 0;
  for (const Dim& element : value.integers) hash = absl::HashOf(hash, element.Hash());
  for (const KnownValue::Real& real : value.reals) {
    hash = real.number ? absl::HashOf(hash, *real.number)
                       : absl::HashOf(hash, real.numerator.Hash(), real.denominator.Hash());
  }
  return hash;
}

}  // namespace

Allowance::Allowance(int64_t constant_bytes)
    : left_(constant_bytes / kGrowthDivisor + kFreeGrowth) {}

bool Allowance::Covers(int64_t growth) const {
  return growth <= std::clamp(left_, kNegligibleBytes, FoldOptions().max_growth);
}

bool Reducer::Key::Equals(const Key& other) const {
  if (by != other.by || hash != other.hash || block != other.block || operands != other.operands) {
    return false;
  }
  if (by == By::kOperands) return SameApartFromOperands(*node, *other.node);
  return TypesEqual(node->checked_type(), other.node->checked_type()) &&
         SameElements(*KnownView(*node).symbolic(), *KnownView(*other.node).symbolic());
}

Reducer::Reducer(Graph& graph, const ScopedGraph& program, const opforge::Effects& effects,
                 Allowance& allowance)
    : graph_(graph),
      program_(program),
      effects_(effects),
      allowance_(allowance),
      dequantizes_(Op::GetGenericAttr(kDequantizesAttr)),
      block_of_scope_(program.num_scopes()) {
  seen_.reserve(program.size());
  // The outermost scope and the body of the function.
  if (program.num_scopes() <= 2) return;
  blocks_.emplace(program);
  for (Id id = 0; id < program.size(); ++id) {
    block_of_scope_[program.scope_of(id)] = blocks_->block_of(id);
  }
}

absl::StatusOr<Id> Reducer::Reduce(Id id) {
  const ExprNode& node = *graph_[id].expr;
  if (node.kind() == ExprKind::kConstant) return MergeConstant(id);
  if (node.kind() == ExprKind::kTuple) return MergeByOperands(id);
  const auto* call = node.As<Call>();
  if (call == nullptr && node.kind() != ExprKind::kTupleGetItem) return kNoNode;
  if (const Id inner = Unwrap(id); inner != kNoNode) return inner;
  if (call != nullptr) {
    const auto is_function = [](const Expr& arg) { return HoldsFunction(arg->checked_type()); };
    if (call->op() == nullptr || call->attrs().has_named_dims() || OpHasEffects(*call) ||
        std::ranges::any_of(call->args(), is_function)) {
      return kNoNode;
    }
    if (UndoesQuantization(id, *call)) return MergeByOperands(id);
  }
  if (const Tensor* known = KnownTensor(node); known != nullptr && MayDropOperands(id)) {
    return AddConstant(*known, node.span(), id);
  }
  if (const Id same = MergeByElements(id); same != kNoNode) return same;
  if (const Id same = MergeByOperands(id); same != kNoNode) return same;
  return call != nullptr ? Compute(id, *call) : kNoNode;
}

bool Reducer::MayDropOperands(Id id) const {
  if (effects_.empty()) return true;
  if (id < program_.size()) return !effects_.Runs(id) && !effects_.Anchors(id);
  return !graph_[id].expr->has_effects() && !graph_[id].expr->has_globals();
}

bool Reducer::UndoesQuantization(Id id, const Call& call) {
  const Value* marked = dequantizes_[*call.op()];
  if (marked != nullptr && *marked == Value(true)) return true;
  // Weights may also be stored in bytes, and widened by a plain cast.
  const auto* result = call.checked_type()->As<TensorType>();
  if (result == nullptr || call.args().size() != 1) return false;
  const auto* stored = graph_[graph_.child(id, 0)].expr->As<Constant>();
  return stored != nullptr && stored->data().size() > 1 && stored->data().dtype() != DType::kBool &&
         SizeOf(stored->data().dtype()) == 1 && SizeOf(result->dtype()) > 1 &&
         result->is_static() && std::ranges::equal(result->extents(), stored->data().shape());
}

// An item of a tuple that is written out, or the body of a function that is called on the spot.
Id Reducer::Unwrap(Id id) {
  if (graph_.num_children(id) != 1) return kNoNode;
  const Id whole = graph_.child(id, 0);
  const ExprNode& held = *graph_[whole].expr;
  if (!effects_.empty() && (held.has_effects() || held.has_globals())) return kNoNode;
  if (const auto* item = graph_[id].expr->As<TupleGetItem>()) {
    return held.kind() == ExprKind::kTuple ? graph_.child(whole, item->index()) : kNoNode;
  }
  const bool is_called = OpOf(*graph_[id].expr) == nullptr && held.kind() == ExprKind::kFunction;
  return is_called && !held.has_dims_in_attrs() ? graph_.child(whole, 0) : kNoNode;
}

Id Reducer::MergeConstant(Id id) {
  const ExprNode* node = graph_[id].expr.get();
  const Id first =
      seen_.try_emplace({Key::By::kOperands, node, HashApartFromOperands(*node)}, id).first->second;
  return first != id ? graph_.Current(first) : kNoNode;
}

Id Reducer::MergeByOperands(Id id) {
  if (effects_.Anchors(id < program_.size() ? id : 0)) return kNoNode;
  const ExprNode* node = graph_[id].expr.get();
  Key key = {Key::By::kOperands, node, HashApartFromOperands(*node)};
  for (size_t i = 0; i < graph_.num_children(id); ++i) key.operands.push_back(graph_.child(id, i));
  const Op* op = OpOf(*node);
  if (op != nullptr && op->extras().commutative && key.operands.size() == 2 && effects_.empty()) {
    std::ranges::sort(key.operands);
  }
  return Merge(id, std::move(key));
}

Id Reducer::MergeByElements(Id id) {
  const ExprNode* node = graph_[id].expr.get();
  const KnownValue* value = KnownView(*node).symbolic();
  if (value == nullptr || !IsAllKnown(*value)) return kNoNode;
  // What only some branches need may fail where they do not run.
  if (blocks_ && id < program_.size() && blocks_->first_block(id) != blocks_->block_of(id)) {
    return kNoNode;
  }
  const Id same = Merge(id, {Key::By::kElements, node, HashElements(*value)});
  if (same == kNoNode || effects_.empty()) return same;
  // The other node must not bring an effect forward.
  const ExprNode& other = *graph_[same].expr;
  const bool is_computed = same < id && id < program_.size();
  const bool is_pure = !other.has_effects() && !other.has_globals();
  return MayDropOperands(id) && (is_pure || is_computed) ? same : kNoNode;
}

Id Reducer::Merge(Id id, Key key) {
  key.block = block_of_scope_[graph_[id].scope];
  Id& first = seen_.try_emplace(std::move(key), id).first->second;
  first = graph_.Current(first);
  if (first == id) return kNoNode;
  if (IsAtHand(first) && graph_[first].rank <= graph_[id].rank &&
      program_.Encloses(graph_[first].scope, graph_[id].scope)) {
    return graph_.Reaches(first, {id}) ? kNoNode : first;
  }
  first = id;
  return kNoNode;
}

// Whether using the node adds at most itself to the program.
bool Reducer::IsAtHand(Id id) {
  if (graph_.IsLive(id)) return true;
  for (size_t i = 0; i < graph_.num_children(id); ++i) {
    const Id child = graph_.child(id, i);
    if (!graph_.IsLive(child) && graph_[child].expr->kind() != ExprKind::kConstant) return false;
  }
  return effects_.empty();
}

Id Reducer::AddConstant(const Tensor& data, const Ref<Span>& span, Id near) {
  const Id id = graph_.Import(Constant::Make(data, span), near);
  const Id same = MergeConstant(id);
  return same != kNoNode ? same : id;
}

// Adds the size of each constant that nothing else uses to `freed_bytes`.
std::optional<Datum> Reducer::ConstantAt(Id id, int64_t& freed_bytes, bool is_freed) {
  is_freed = is_freed && graph_[id].uses == 1;
  if (const auto* constant = graph_[id].expr->As<Constant>()) {
    if (is_freed) freed_bytes += static_cast<int64_t>(constant->data().byte_size());
    return constant->data();
  }
  if (graph_[id].expr->kind() != ExprKind::kTuple) return std::nullopt;
  std::vector<Datum> fields;
  for (size_t i = 0; i < graph_.num_children(id); ++i) {
    const Id field = graph_.child(id, i);
    if (graph_[field].expr->kind() != ExprKind::kConstant) return std::nullopt;
    fields.push_back(*ConstantAt(field, freed_bytes, is_freed));
  }
  return Datum::Tuple(std::move(fields)).value();
}

absl::StatusOr<Id> Reducer::Compute(Id id, const Call& call) {
  absl::InlinedVector<Datum, 4> args;
  int64_t freed = 0;
  for (size_t i = 0; i < graph_.num_children(id); ++i) {
    std::optional<Datum> arg = ConstantAt(graph_.child(id, i), freed, true);
    if (!arg) return kNoNode;
    args.push_back(*std::move(arg));
  }
  // A call that cannot run stays: it may lie in a branch that is never taken.
  const absl::StatusOr<PreparedOp> op = PreparedOp::Make(*call.op(), call.attrs());
  const Type type = op.ok() ? op->ResultType(args).value_or(nullptr) : nullptr;
  if (!type || !allowance_.Covers(KnownBytesOf(*type) - freed)) return kNoNode;
  const absl::StatusOr<Datum> value = op->Run(args);
  if (absl::IsCancelled(value.status())) return value.status();
  if (!value.ok() || !IsConstant(*value)) return kNoNode;
  const int64_t growth = KnownBytesOf(*value->type()) - freed;
  if (!allowance_.Covers(growth)) return kNoNode;
  allowance_.Spend(growth);
  if (!value->is_tuple()) return AddConstant(value->tensor(), call.span(), id);
  OPFORGE_ASSIGN_OR_RETURN(const Expr tuple, AsResults(*value, call.span()));
  return graph_.Import(tuple, id);
}

}  // namespace opforge::rewrite
