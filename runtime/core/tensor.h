// Tensor: a shared handle to dense, row-major elements in CPU memory.
//
//   OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate({2, 3}, DType::kFloat32));
//   std::fill_n(tensor.mutable_data<float>(), tensor.size(), 1.0f);
//
// Copies of a handle share the elements. Only the code that allocated a tensor writes to it, and
// only before it hands the tensor on. Elements are aligned to their size, and a bool is 0 or 1.
// An element of dtype `string` is a std::string_view of memory that the tensor keeps alive.

#ifndef OPFORGE_CORE_TENSOR_H_
#define OPFORGE_CORE_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "opforge/core/dtype.h"
#include "opforge/core/ref.h"
#include "opforge/core/status_fwd.h"
#include "opforge/core/type.h"

namespace opforge {

// Whether elements of `dtype` may be read as a T. Beside a dtype's own type, that allows void, char
// and std::byte for raw bytes, an unsigned integer of the same size for the bits, and a class of
// the same size.
template <typename T>
constexpr bool CanBeReadAs(DType dtype) {
  if constexpr (std::is_void_v<T> || std::is_same_v<T, char> || std::is_same_v<T, std::byte>) {
    return true;
  } else if constexpr (std::is_same_v<T, bool>) {
    return dtype == DType::kBool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return KindOf(dtype) == DTypeKind::kFloat && SizeOf(dtype) == sizeof(T);
  } else if constexpr (std::is_signed_v<T>) {
    return KindOf(dtype) == DTypeKind::kInt && BitsOf(dtype) == 8 * sizeof(T);
  } else {
    return SizeOf(dtype) == sizeof(T);
  }
}

class Tensor {
 public:
  // Called once, from any thread, when the last handle to borrowed memory goes.
  using Deleter = void (*)(void* context);

  // No tensor at all. Every other member requires one.
  Tensor() = default;
  explicit operator bool() const { return node_ != nullptr; }

  // The elements are left uninitialised, but strings are empty. A type that is not static is an
  // error, and so is a size beyond the machine's memory.
  static absl::StatusOr<Tensor> Allocate(Ref<TensorType> type);
  static absl::StatusOr<Tensor> Allocate(std::span<const int64_t> shape, DType dtype);
  static absl::StatusOr<Tensor> Allocate(std::initializer_list<int64_t> shape, DType dtype);

  // Copies `bytes`, whose length must be the type's, and is checked before anything is allocated.
  static absl::StatusOr<Tensor> FromBytes(Ref<TensorType> type, std::string_view bytes);

  // A tensor of dtype `string` with its own copy of `strings`, which must fill the shape.
  static absl::StatusOr<Tensor> FromStrings(std::span<const int64_t> shape,
                                            std::span<const std::string_view> strings);

  // Uses memory that belongs to someone else. `deleter` may be null; it is called on failure too.
  static absl::StatusOr<Tensor> Borrow(Ref<TensorType> type, const void* data, Deleter deleter,
                                       void* context);
  // The same for memory that its owner gives up, so that the tensor can be exclusive.
  static absl::StatusOr<Tensor> Adopt(Ref<TensorType> type, void* data, Deleter deleter,
                                      void* context);

  // The same elements, not copied, under another type of the same size in bytes.
  absl::StatusOr<Tensor> View(Ref<TensorType> type) const;
  // Strings are copied too, not only their views.
  absl::StatusOr<Tensor> Copy() const;

  const Ref<TensorType>& type() const { return node_->type; }
  DType dtype() const { return node_->dtype; }
  int rank() const { return type()->rank(); }
  std::span<const int64_t> shape() const { return type()->extents(); }
  // The extent of one axis. A negative axis counts from the end.
  int64_t dim(int axis) const { return shape()[axis < 0 ? axis + rank() : axis]; }
  // The number of elements.
  int64_t size() const { return node_->size; }
  size_t byte_size() const { return static_cast<size_t>(size()) * SizeOf(dtype()); }

  // Never null, even if there are no elements. Asking for a T that CanBeReadAs refuses is a mistake
  // in the program, and throws std::logic_error, which the evaluator reports with the op's name.
  template <typename T = void>
  const T* data() const {
    return mutable_data<T>();
  }
  template <typename T = void>
  T* mutable_data() const {
    if (!CanBeReadAs<std::remove_cv_t<T>>(dtype())) RefuseElementType(dtype(), __PRETTY_FUNCTION__);
    return static_cast<T*>(node_->data);
  }
  // Requires the dtype `string`.
  std::span<const std::string_view> strings() const {
    return {data<std::string_view>(), static_cast<size_t>(size())};
  }
  std::string_view bytes() const { return {data<char>(), byte_size()}; }

  // Whether this handle is the only way to reach the elements.
  bool is_exclusive() const;

  // Equal types and equal bits, with every NaN alike. Either tensor may be null.
  friend bool operator==(const Tensor& a, const Tensor& b);
  uint64_t Hash() const;

 private:
  struct Node : RefCounted {
    static void Destroy(const Node* node);

    DType dtype = {};
    Ref<TensorType> type;
    void* data = nullptr;
    int64_t size = 0;
    Deleter deleter = nullptr;
    void* context = nullptr;
    Ref<Node> base;  // Of a view.
    bool owned = false;
  };

  explicit Tensor(Ref<Node> node) : node_(std::move(node)) {}
  [[noreturn]] static void RefuseElementType(DType dtype, const char* function);
  static Node* NewNode(Ref<TensorType> type, size_t bytes, size_t inline_bytes);

  Ref<Node> node_;
};

// The bytes that a tensor of `type` takes, or an error if it is not static or they overflow.
absl::StatusOr<int64_t> ByteSizeOf(const TensorType& type);

}  // namespace opforge

#endif  // OPFORGE_CORE_TENSOR_H_
