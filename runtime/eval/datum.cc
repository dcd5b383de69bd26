#include "opforge/eval/datum.h"

#include <cstdint>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

// No value tells the sizes of what is not there.
absl::StatusOr<Type> WithoutNames(const Type& type) {
  DimNames names;
  CollectDimNames(type, names);
  TypeBindings unknown;
  for (const std::string& name : names) unknown.dims.emplace(name, Dim::Unknown());
  return SubstituteType(type, unknown);
}

absl::StatusOr<Tensor> CopyOnThreads(const Tensor& tensor) {
  if (tensor.dtype() == DType::kString) return tensor.Copy();
  OPFORGE_ASSIGN_OR_RETURN(Tensor copy, Tensor::Allocate(tensor.type()));
  constexpr int64_t kGrain = 1 << 18;
  try {
    ParallelFor(static_cast<int64_t>(tensor.byte_size()), kGrain, [&](int64_t begin, int64_t end) {
      std::memcpy(copy.mutable_data<char>() + begin, tensor.data<char>() + begin, end - begin);
    });
  } catch (const Cancellation& cancellation) {
    return cancellation.status();
  }
  return copy;
}

}  // namespace

void DatumNode::Destroy(const DatumNode* node) {
  absl::InlinedVector<const DatumNode*, 8> doomed = {node};
  while (!doomed.empty()) {
    auto* last = const_cast<DatumNode*>(doomed.back());
    doomed.pop_back();
    for (Datum& item : last->items) {
      const DatumNode* inner = item.node_.release();
      if (inner != nullptr && inner->Release()) doomed.push_back(inner);
    }
    delete last;
  }
}

absl::StatusOr<Datum> Datum::Make(Type type, std::vector<Datum> items) {
  auto* node = new DatumNode;
  node->type = std::move(type);
  node->items = std::move(items);
  Datum datum;
  datum.node_ = Ref<DatumNode>::Adopt(node);
  return datum;
}

absl::StatusOr<Datum> Datum::Tuple(std::vector<Datum> fields) {
  std::vector<Type> types;
  types.reserve(fields.size());
  for (const Datum& field : fields) {
    if (!field.has_value()) return WrongKindError("a field of a tuple holds nothing");
    types.emplace_back(field.type());
  }
  OPFORGE_ASSIGN_OR_RETURN(Type type, TupleType::Make(std::move(types)));
  return Make(std::move(type), std::move(fields));
}

absl::StatusOr<Datum> Datum::Sequence(std::vector<Datum> items, Type element_type) {
  for (const Datum& item : items) {
    if (!item.has_value()) return WrongKindError("an item of a sequence holds nothing");
    if (&item == items.data()) element_type = Type(item.type());
    if (TypesEqual(item.type(), element_type.get())) continue;
    OPFORGE_ASSIGN_OR_RETURN(element_type, WidenTypes(element_type, Type(item.type())));
  }
  if (!element_type) return WrongKindError("an empty sequence needs the type of its elements");
  OPFORGE_ASSIGN_OR_RETURN(element_type, WithoutNames(element_type));
  OPFORGE_ASSIGN_OR_RETURN(Type type, SequenceType::Make(std::move(element_type)));
  return Make(std::move(type), std::move(items));
}

absl::StatusOr<Datum> Datum::Optional(Datum value, Type element_type) {
  std::vector<Datum> items;
  if (value.has_value()) element_type = Type(items.emplace_back(std::move(value)).type());
  if (!element_type) return WrongKindError("an empty optional needs the type of its element");
  OPFORGE_ASSIGN_OR_RETURN(element_type, WithoutNames(element_type));
  OPFORGE_ASSIGN_OR_RETURN(Type type, OptionalType::Make(std::move(element_type)));
  return Make(std::move(type), std::move(items));
}

const Datum& Datum::Omitted() {
  static const auto* const omitted = new Datum(*Tuple({}));
  return *omitted;
}

const Type& Datum::element_type() const { return AsCompound(*type())->parts()[0]; }

absl::StatusOr<Datum> Datum::IntoExclusive() && {
  if (is_tensor()) {
    if (!tensor_.is_exclusive()) {
      OPFORGE_ASSIGN_OR_RETURN(tensor_, CopyOnThreads(tensor_));
    }
    return std::move(*this);
  }
  if (!node_ || is_function()) return ValueError("a program cannot return a function");
  Type own_type = node_->type;
  std::vector<Datum> owned = node_->items;
  node_ = nullptr;
  for (Datum& item : owned) {
    OPFORGE_ASSIGN_OR_RETURN(item, std::move(item).IntoExclusive());
  }
  return Make(std::move(own_type), std::move(owned));
}

Datum Datum::TakeField(size_t index) {
  if (!is_only_handle()) return fields()[index];
  return std::exchange(const_cast<DatumNode&>(*node_).items[index], Datum());
}

absl::StatusOr<Datum> Callable::operator()(std::span<const Datum> args) const {
  absl::InlinedVector<Datum, 8> copies(args.begin(), args.end());
  return Consume(copies);
}

}  // namespace opforge
