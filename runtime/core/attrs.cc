#include "opforge/core/attrs.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "absl/strings/str_join.h"
#include "opforge/core/append_only_map.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"
#include "opforge/core/value.h"

namespace opforge {
namespace {

template <typename T>
T NearestToZero(std::optional<T> min, std::optional<T> max) {
  if (min && *min > 0) return *min;
  return max && *max < 0 ? *max : 0;
}

// Turns the zeros of a required field into the simplest value that its bounds allow.
void MakeValid(const ValueType& type, const Bounds* field_bounds, void* data) {
  Bounds bounds = field_bounds != nullptr ? *field_bounds : Bounds();
  switch (type.kind) {
    case ValueKind::kInt:
    case ValueKind::kInt32:
    case ValueKind::kDim:
    case ValueKind::kIntOrList:
      WriteValue(type, NearestToZero(bounds.min, bounds.max), data).IgnoreError();
      break;
    case ValueKind::kFloat:
      StoredAs<double>(data) = NearestToZero(bounds.min_float, bounds.max_float);
      break;
    case ValueKind::kDType:
      if (!bounds.dtypes.empty()) {
        StoredAs<DType>(data) = static_cast<DType>(std::countr_zero(bounds.dtypes[0].dtypes));
      }
      break;
    case ValueKind::kTensor:
      StoredAs<Tensor>(data) =
          *Tensor::FromBytes(TensorType::Scalar(DType::kInt32), std::string_view("\0\0\0\0", 4));
      break;
    case ValueKind::kStruct:
      for (const Field& field : type.struct_type->fields) {
        if (field.required) MakeValid(*field.type, field.bounds, FieldOf(data, field));
      }
      break;
    case ValueKind::kList:
      Resize(type, data, bounds.lengths.empty() ? 0 : bounds.lengths[0]);
      bounds.lengths = {};
      for (size_t i = 0; i < SizeOf(type, data); ++i) {
        MakeValid(*type.element, &bounds, ElementAt(type, data, i));
      }
      break;
    default:
      break;
  }
}

}  // namespace

std::string_view NameOf(const AttrsType& type) {
  const std::string_view key = type.type_key;
  return key.substr(key.rfind('.') + 1);
}

int FindField(const AttrsType& type, std::string_view name) {
  const int count = static_cast<int>(type.fields.size());
  for (int i = 0; i < count; ++i) {
    if (name == type.fields[i].name) return i;
  }
  for (int i = 0; i < count; ++i) {
    for (const char* former : type.former_names_of(i)) {
      if (name == former) return i;
    }
  }
  return -1;
}

absl::StatusOr<int> FieldIndex(const AttrsType& type, std::string_view name) {
  if (const int index = FindField(type, name); index >= 0) return index;
  std::vector<std::string_view> names;
  for (const Field& field : type.fields) names.emplace_back(field.name);
  return WrongKindError(NameOf(type), " has no field ", StringLiteral(name), " (it has ",
                        names.empty() ? "none" : absl::StrJoin(names, ", "), ")",
                        DidYouMean(name, names));
}

const void* DefaultsOf(const AttrsType& type) {
  struct Cache {
    std::mutex mutex;
    AppendOnlyMap<const AttrsType*, const void*> defaults;
  };
  static auto* const cache = new Cache;
  if (const auto* found = cache->defaults.Find(&type)) return *found;
  const std::scoped_lock lock(cache->mutex);
  if (const auto* found = cache->defaults.Find(&type)) return *found;
  void* defaults = ::operator new(type.size);
  type.construct(defaults);
  return cache->defaults.Insert(&type, defaults);
}

Ref<Attrs::Node> Attrs::Node::Allocate(const AttrsType& type) {
  auto* node = new (::operator new(sizeof(Node) + type.size)) Node;
  node->type = &type;
  return Ref<Node>::Adopt(node);
}

void Attrs::Node::Destroy(const Node* node) {
  if (!node->type->trivial) DestroyStored(StructOf(*node->type), node->data());
  ::operator delete(const_cast<Node*>(node));
}

Attrs Attrs::CopyOfValid(const AttrsType& type, const void* data) {
  Attrs copy(Node::Allocate(type));
  if (type.trivial) {
    std::memcpy(copy.node_->data(), data, type.size);
  } else {
    type.construct(copy.node_->data());
    CopyStored(StructOf(type), data, copy.node_->data());
  }
  return copy;
}

absl::StatusOr<Attrs> Attrs::Make(const AttrsType& type, const Value::Map& fields) {
  AttrsBuilder builder(type);
  for (const auto& [name, value] : fields) {
    if (const int index = FindField(type, name); index >= 0 && builder.IsGiven(index)) {
      return WrongKindError(NameOf(type), ": ", type.fields[index].name, " is given twice");
    }
    OPFORGE_RETURN_IF_ERROR(builder.Set(name, value));
  }
  return std::move(builder).Finish();
}

bool Attrs::FindNamedDims() const {
  bool found = false;
  for (const Field& field : type().fields) {
    const ValueKind kind = Innermost(*field.type).kind;
    if (kind != ValueKind::kDim && kind != ValueKind::kStruct) continue;
    ForEachDim(*field.type, node_->data() + field.offset,
               [&](const Dim& dim) { found = found || dim.is_symbolic(); });
  }
  node_->has_named_dims.store(found ? 1 : 0, std::memory_order_relaxed);
  return found;
}

absl::StatusOr<Value> Attrs::Get(std::string_view field) const {
  if (!node_) return WrongKindError("there are no attrs to read ", field, " from");
  OPFORGE_ASSIGN_OR_RETURN(const int index, FieldIndex(type(), field));
  const Field& found = type().fields[index];
  return ReadValue(*found.type, data(found));
}

void Attrs::VisitFields(Visitor visit) const {
  if (!node_) return;
  for (const Field& field : type().fields) visit(field, ReadValue(*field.type, data(field)));
}

void Attrs::VisitNonDefaultFields(Visitor visit) const {
  if (!node_) return;
  const void* defaults = DefaultsOf(type());
  for (const Field& field : type().fields) {
    if (field.required || !StoredEqual(*field.type, data(field), FieldOf(defaults, field))) {
      visit(field, ReadValue(*field.type, data(field)));
    }
  }
}

std::string Attrs::ToString() const {
  if (!node_) return "None";
  if (const auto* dict = As<DictAttrs>()) {
    return absl::StrCat("DictAttrs(", Value(dict->dict).ToString(), ")");
  }
  std::vector<std::string> fields;
  VisitNonDefaultFields([&](const Field& field, const Value& value) {
    fields.push_back(absl::StrCat(field.name, "=", value.ToString()));
  });
  return absl::StrCat(NameOf(type()), "(", absl::StrJoin(fields, ", "), ")");
}

uint64_t Attrs::ComputeHash() const {
  // Zero stands for a hash that has not been computed.
  const uint64_t hash = std::max<uint64_t>(HashStored(StructOf(type()), data()), 1);
  node_->hash.store(hash, std::memory_order_relaxed);
  return hash;
}

bool Attrs::FieldsEqual(const Attrs& other) const {
  return StoredEqual(StructOf(type()), data(), other.data());
}

AttrsBuilder::AttrsBuilder(const AttrsType& type, uint64_t given)
    : attrs_(Attrs::Node::Allocate(type)), given_(type.fields.size() / 64 + 1, given) {}

AttrsBuilder::AttrsBuilder(const AttrsType& type) : AttrsBuilder(type, 0) {
  type.construct(attrs_.node_->data());
}

AttrsBuilder::AttrsBuilder(const Attrs& from)
    : attrs_(Attrs::CopyOfValid(from.type(), from.data())),
      given_(from.type().fields.size() / 64 + 1, ~uint64_t{0}) {}

absl::Status AttrsBuilder::Set(std::string_view field, const Value& value) {
  OPFORGE_ASSIGN_OR_RETURN(const int index, FieldIndex(type(), field));
  const Field& found = type().fields[index];
  const absl::Status status = WriteValue(*found.type, value, Mutable(index));
  return status.ok() ? status
                     : Annotate(status, absl::StrCat(NameOf(type()), ": ", found.name, " "));
}

void AttrsBuilder::Reset(std::span<const uint32_t> indices) {
  for (const uint32_t index : indices) {
    const Field& field = type().fields[index];
    void* data = Mutable(index);
    CopyStored(*field.type, FieldOf(DefaultsOf(type()), field), data);
    if (field.required) MakeValid(*field.type, field.bounds, data);
  }
}

}  // namespace opforge
