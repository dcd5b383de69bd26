// Ref<T>: a shared pointer to an immutable object that holds its own count.
//
//   Ref<TensorType> type = ...;
//   Type any = type;                       // Converts to a base, as a pointer does.
//   Ref<TensorType> again(any->As<TensorType>());  // A plain pointer can become an owner again.
//
// T derives from RefCounted and has `static void Destroy(const T*)`. == compares identity.

#ifndef OPFORGE_CORE_REF_H_
#define OPFORGE_CORE_REF_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace opforge {

class RefCounted {
 public:
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  void Retain() const { count_.fetch_add(1, std::memory_order_relaxed); }

  // Gives up one reference. Returns true if it was the last, and the caller must destroy the
  // object.
  bool Release() const { return IsUnique() || count_.fetch_sub(1, std::memory_order_acq_rel) == 1; }

  bool IsUnique() const { return count_.load(std::memory_order_acquire) == 1; }

 protected:
  RefCounted() = default;
  ~RefCounted() = default;

 private:
  mutable std::atomic<uint32_t> count_ = 1;
};

template <typename T>
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::nullptr_t) {}  // NOLINT(google-explicit-constructor)

  // Shares an object that another Ref keeps alive. `object` may be null.
  explicit Ref(const T* object) : object_(object) {
    if (object_ != nullptr) object_->Retain();
  }

  // Takes over the reference that a new object starts with, or that `release` gave away.
  static Ref Adopt(const T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }

  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}

  template <typename Derived>
    requires(!std::is_same_v<Derived, T> && std::is_convertible_v<const Derived*, const T*>)
  Ref(Ref<Derived> other) : object_(other.release()) {}  // NOLINT(google-explicit-constructor)

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  ~Ref() {
    if (object_ != nullptr && object_->Release()) T::Destroy(object_);
  }

  const T* get() const { return object_; }
  const T* operator->() const { return object_; }
  const T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

  // Gives the reference to the caller, and leaves this null.
  [[nodiscard]] const T* release() { return std::exchange(object_, nullptr); }

  template <typename Other>
  bool operator==(const Ref<Other>& other) const {
    return object_ == other.get();
  }
  bool operator==(std::nullptr_t) const { return object_ == nullptr; }

  template <typename H>
  friend H AbslHashValue(H state, const Ref& ref) {
    return H::combine(std::move(state), ref.object_);
  }

 private:
  const T* object_ = nullptr;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_REF_H_
