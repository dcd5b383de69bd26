// Borrowed<T>: a list of Refs to objects that something else keeps alive.
//
//   Borrowed<TypeNode> types(args.size());
//   types.Set(0, args[0]->checked_type());
//   Unify(types.refs());
//
// Each change of a count is an atomic instruction, and those would be a third of the time that
// making a small call takes. This list changes none.

#ifndef OPFORGE_CORE_BORROWED_H_
#define OPFORGE_CORE_BORROWED_H_

#include <cstddef>
#include <memory>
#include <tuple>

#include "absl/types/span.h"
#include "opforge/core/ref.h"

namespace opforge {

template <typename T>
class Borrowed {
 public:
  // Each entry starts as null.
  explicit Borrowed(size_t size)
      : few_{},
        many_(size > kFew ? std::make_unique<Ref<T>[]>(size) : nullptr),
        refs_(size > kFew ? many_.get() : few_, size) {}
  ~Borrowed() {
    if (many_ == nullptr) return;
    for (Ref<T>& ref : refs_) std::ignore = ref.release();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  // The entry must be null, and `owner` must outlive this list.
  void Set(size_t index, const Ref<T>& owner) { refs_[index] = Ref<T>::Adopt(owner.get()); }

  // Only a null entry may be assigned to, and it must be moved out again.
  absl::Span<Ref<T>> refs() { return refs_; }

 private:
  static constexpr size_t kFew = 6;

  // In a union, so that they are never destroyed.
  union {
    Ref<T> few_[kFew];
  };
  std::unique_ptr<Ref<T>[]> many_;
  absl::Span<Ref<T>> refs_;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_BORROWED_H_
