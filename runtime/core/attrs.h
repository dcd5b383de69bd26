// Attrs: the options of a call, as a validated, immutable and shared struct of any type.
//
//   OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, Attrs::Freeze(TakeAttrs{.axis = 1}));
//   if (const auto* take = attrs.As<TakeAttrs>()) ...
//   attrs.ToString();  // "TakeAttrs(axis=1)"
//
// AttrsBuilder makes one from a type that is only known at run time. Floats compare and hash by
// their bits, with every NaN alike.

#ifndef OPFORGE_CORE_ATTRS_H_
#define OPFORGE_CORE_ATTRS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/errors.h"
#include "opforge/core/ref.h"

namespace opforge {

class Value;

template <typename T>
concept AttrsStruct = std::is_base_of_v<AttrsNode<T>, T>;

// "TakeAttrs" for "relay.attrs.TakeAttrs".
std::string_view NameOf(const AttrsType& type);

// The index of the field with this name or former name, or -1.
int FindField(const AttrsType& type, std::string_view name);

// As FindField, but a missing field is an error that suggests the nearest name.
absl::StatusOr<int> FieldIndex(const AttrsType& type, std::string_view name);

// The struct with its defaults. Required fields hold zeros, so it may not be valid.
const void* DefaultsOf(const AttrsType& type);

class Attrs {
 public:
  // No attrs, as in a call of an op that has none. type(), data() and the fields require some.
  Attrs() = default;
  explicit operator bool() const { return node_ != nullptr; }

  // Checks the bounds of each field, and then the struct's `check`.
  template <AttrsStruct T>
  static absl::StatusOr<Attrs> Freeze(T fields);

  // Builds by keyword. The fields that are not named take their defaults.
  static absl::StatusOr<Attrs> Make(const AttrsType& type,
                                    const std::map<std::string, Value, std::less<>>& fields);

  const AttrsType& type() const { return *node_->type; }
  std::string_view type_key() const { return type().type_key; }

  // The struct, or null if there is none or it is of another type.
  template <AttrsStruct T>
  const T* As() const {
    return node_ && node_->type == &T::kAttrsType ? static_cast<const T*>(data()) : nullptr;
  }

  // The storage of the struct and of one field, to be read as "opforge/core/reflection.h" says.
  const void* data() const { return node_->data(); }
  const void* data(const Field& field) const { return node_->data() + field.offset; }

  absl::StatusOr<Value> Get(std::string_view field) const;

  // Both visit in the order of the schema. A required field counts as not default.
  using Visitor = absl::FunctionRef<void(const Field&, const Value&)>;
  void VisitFields(Visitor visit) const;
  void VisitNonDefaultFields(Visitor visit) const;

  // Python syntax, with the fields that are not at their default.
  std::string ToString() const;

  // Whether a `dim` field holds a named size.
  bool has_named_dims() const {
    const int8_t known = node_ ? node_->has_named_dims.load(std::memory_order_relaxed) : 0;
    return known >= 0 ? known != 0 : FindNamedDims();
  }

  uint64_t Hash() const {
    const uint64_t known = node_ ? node_->hash.load(std::memory_order_relaxed) : 1;
    return known != 0 ? known : ComputeHash();
  }
  friend bool operator==(const Attrs& a, const Attrs& b) {
    return a.node_ == b.node_ || (a && b && a.node_->type == b.node_->type && a.FieldsEqual(b));
  }

  template <typename H>
  friend H AbslHashValue(H state, const Attrs& attrs) {
    return H::combine(std::move(state), attrs.Hash());
  }

 private:
  friend class AttrsBuilder;
  friend Value ReadValue(const ValueType& type, const void* data);

  // The struct follows the node in one allocation.
  struct Node : RefCounted {
    static Ref<Node> Allocate(const AttrsType& type);
    static void Destroy(const Node* node);
    char* data() const { return reinterpret_cast<char*>(const_cast<Node*>(this) + 1); }

    // Negative until it is asked for.
    mutable std::atomic<int8_t> has_named_dims = -1;
    const AttrsType* type = nullptr;
    mutable std::atomic<uint64_t> hash = 0;
  };

  explicit Attrs(Ref<Node> node) : node_(std::move(node)) {}
  static Attrs CopyOfValid(const AttrsType& type, const void* data);
  uint64_t ComputeHash() const;
  bool FindNamedDims() const;
  bool FieldsEqual(const Attrs& other) const;

  Ref<Node> node_;
};

// Fills in a struct through its field table.
//
//   AttrsBuilder builder(type);
//   OPFORGE_RETURN_IF_ERROR(builder.Set("axis", 1));
//   OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, std::move(builder).Finish());
class AttrsBuilder {
 public:
  // Starts from the defaults.
  explicit AttrsBuilder(const AttrsType& type);
  // Starts from a copy of `from`, which must not be null.
  explicit AttrsBuilder(const Attrs& from);
  // Starts from a struct, all of whose fields count as given.
  template <AttrsStruct T>
  explicit AttrsBuilder(T fields) : AttrsBuilder(T::kAttrsType, ~uint64_t{0}) {
    new (attrs_.node_->data()) T(std::move(fields));
  }

  AttrsBuilder(AttrsBuilder&&) noexcept = default;
  AttrsBuilder& operator=(AttrsBuilder&&) noexcept = default;

  const AttrsType& type() const { return attrs_.type(); }

  // The storage of field `index`, for the caller to write. The field counts as given from now on.
  void* Mutable(size_t index) {
    given_[index / 64] |= uint64_t{1} << (index % 64);
    return attrs_.node_->data() + type().fields[index].offset;
  }
  bool IsGiven(size_t index) const { return ((given_[index / 64] >> (index % 64)) & 1) != 0; }

  absl::Status Set(std::string_view field, const Value& value);

  // Gives each of these fields its default or, if it has none, the simplest value within its
  // bounds. This is what a call does to the fields that its op leaves `unused`.
  void Reset(std::span<const uint32_t> indices);

  // Fails if a required field was not given, or as Attrs::Freeze does.
  absl::StatusOr<Attrs> Finish() &&;

 private:
  // Leaves the struct for the caller to construct.
  AttrsBuilder(const AttrsType& type, uint64_t given);

  Attrs attrs_;
  absl::InlinedVector<uint64_t, 1> given_;
};

template <AttrsStruct T>
absl::StatusOr<Attrs> Attrs::Freeze(T fields) {
  return AttrsBuilder(std::move(fields)).Finish();
}

}  // namespace opforge

#endif  // OPFORGE_CORE_ATTRS_H_
