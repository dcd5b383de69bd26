// Lists: indexing, building, searching and comparing. The work is done once, on bytes.

#ifndef OPFORGE_RULE_LISTS_H_
#define OPFORGE_RULE_LISTS_H_

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "opforge/core/dtype.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

namespace raw {

using Items = List<char>;  // The size counts items, of `width` bytes each.

template <typename T>
Items Of(List<T> list) {
  return {reinterpret_cast<const char*>(list.data), list.size};
}
template <typename T>
List<T> As(Items items) {
  return {reinterpret_cast<const T*>(items.data), items.size};
}

[[noreturn]] void OutOfRange(Int index, Int size);
[[noreturn]] void NotFound();
[[noreturn]] void NoExtreme();
void RequireSize(Int size, Int wanted, bool or_more);
Items Copy(Items items, Int width);
Items Concat(Items a, Items b, Int width);
Items Flatten(List<Items> lists, Int width);
Items Repeat(Items items, Int times, Int width);
Items Slice(Items items, Int start, Int stop, Int width);
Items Slice(Items items, Optional<Int> start, Optional<Int> stop, Optional<Int> step, Int width);
Items Splice(Items items, Int start, Int stop, Items inserted, Int width);
// Copies `items` to new memory with room for `extra` more, whose size it stores in `capacity`.
const char* Grow(Items items, Int extra, Int width, int32_t& capacity);

inline Int Position(Int index, Int size) {
  const Int position = index < 0 ? index + size : index;
  if (static_cast<uint64_t>(position) >= static_cast<uint64_t>(size)) OutOfRange(index, size);
  return position;
}

}  // namespace raw

// A variable that is appended to or has items assigned. Lists are values, so it copies its items
// before it overwrites any that another list can see.
template <typename T>
class Vector : public List<T> {
 public:
  Vector() : List<T>{} {}
  Vector(List<T> items) : List<T>(items) {}  // NOLINT(google-explicit-constructor)

  List<T> Share() {
    is_own_ = false;
    return *this;
  }

  void Append(T item);
  void Extend(List<T> items);
  void Set(Int index, T item);

 private:
  void Grow(Int extra) {
    this->data = reinterpret_cast<const T*>(raw::Grow(raw::Of(*this), extra, sizeof(T), capacity_));
    is_own_ = true;
  }

  int32_t capacity_ = 0;
  // Whether no other list can see the items.
  bool is_own_ = false;
};

template <typename T>
void Vector<T>::Append(T item) {
  if (this->size >= capacity_) Grow(1);
  const_cast<T*>(this->data)[this->size++] = item;
}

template <typename T>
void Vector<T>::Extend(List<T> items) {
  if (this->size + items.size > capacity_) Grow(items.size);
  for (const T& item : items) const_cast<T*>(this->data)[this->size++] = item;
}

template <typename T>
void Vector<T>::Set(Int index, T item) {
  const Int position = raw::Position(index, this->size);
  if (!is_own_) Grow(0);
  const_cast<T*>(this->data)[position] = item;
}

template <typename T>
List<T> MakeList(std::initializer_list<T> items) {
  const List<T> view = {items.begin(), static_cast<Int>(items.size())};
  return raw::As<T>(raw::Copy(raw::Of(view), sizeof(T)));
}

// The list of what `convert` gives for each item.
template <typename T, typename Items, typename Convert>
List<T> Converted(const Items& items, Convert convert) {
  const Int size = items.end() - items.begin();
  T* const data = static_cast<T*>(Allocate(size, sizeof(T)));
  T* next = data;
  for (const auto& item : items) *next++ = convert(item);
  return {data, size};
}

template <typename T>
Int Len(List<T> list) {
  return list.size;
}
template <typename T>
T At(List<T> list, Int index) {
  return list.data[raw::Position(index, list.size)];
}

// For unpacking: the list itself, if it has the right length.
template <typename T>
List<T> Exactly(List<T> list, Int size) {
  raw::RequireSize(list.size, size, false);
  return list;
}
template <typename T>
List<T> AtLeast(List<T> list, Int size) {
  raw::RequireSize(list.size, size, true);
  return list;
}

template <typename T>
List<T> Concat(List<T> a, List<T> b) {
  return raw::As<T>(raw::Concat(raw::Of(a), raw::Of(b), sizeof(T)));
}
template <typename T>
List<T> Flatten(List<List<T>> lists) {
  return raw::As<T>(raw::Flatten(Converted<raw::Items>(lists, raw::Of<T>), sizeof(T)));
}
template <typename T>
List<T> Repeat(List<T> list, Int times) {
  return raw::As<T>(raw::Repeat(raw::Of(list), times, sizeof(T)));
}
template <typename T>
List<T> Slice(List<T> list, Int start, Int stop) {
  return raw::As<T>(raw::Slice(raw::Of(list), start, stop, sizeof(T)));
}
template <typename T>
List<T> Slice(List<T> list, Optional<Int> start, Optional<Int> stop, Optional<Int> step) {
  return raw::As<T>(raw::Slice(raw::Of(list), start, stop, step, sizeof(T)));
}
// The list with `inserted` in place of its slice.
template <typename T>
List<T> Splice(List<T> list, Int start, Int stop, List<T> inserted) {
  return raw::As<T>(raw::Splice(raw::Of(list), start, stop, raw::Of(inserted), sizeof(T)));
}
template <typename T>
List<T> Without(List<T> list, Int index) {
  const Int position = raw::Position(index, list.size);
  return Splice(list, position, position + 1, List<T>{});
}

// Equality of whatever can be an item. Dims and tensors have theirs in their own headers.
inline Truth Equal(None, None) { return Truth::kTrue; }
inline Truth Equal(bool a, bool b) { return ToTruth(a == b); }
inline Truth Equal(Int a, Int b) { return ToTruth(a == b); }
inline Truth Equal(double a, double b) { return ToTruth(a == b); }
inline Truth Equal(Str a, Str b) { return ToTruth(a == b); }
inline Truth Equal(DType a, DType b) { return ToTruth(a == b); }
inline Truth Equal(Truth a, Truth b) { return Or(And(a, b), And(!a, !b)); }
inline Truth Equal(Tuple<>, Tuple<>) { return Truth::kTrue; }
Truth Equal(IntOrList a, IntOrList b);

template <typename T>
Truth Equal(Optional<T> a, Optional<T> b) {
  return a.present && b.present ? Equal(a.value, b.value) : ToTruth(a.present == b.present);
}

template <typename... Items>
Truth Equal(const Tuple<Items...>& a, const Tuple<Items...>& b) {
  return And(Equal(a.first, b.first), Equal(a.rest, b.rest));
}

// Counts the work of going through a list. A short one is not worth the call.
inline void Scan(Int size) {
  if (size > 16) Steps(size);
}

template <typename T>
T Fold(List<T> items, T result, T (*combine)(T, T)) {
  Scan(items.size);
  for (const T item : items) result = combine(result, item);
  return result;
}

// Where min() and max() start.
template <typename T>
T First(List<T> list) {
  if (list.size == 0) raw::NoExtreme();
  return list.data[0];
}

template <typename T>
Truth Equal(List<T> a, List<T> b) {
  Truth same = ToTruth(a.size == b.size);
  Scan(a.size);
  for (Int i = 0; i < a.size && Possibly(same); ++i) same = And(same, Equal(a.data[i], b.data[i]));
  return same;
}

template <typename T>
Truth Contains(List<T> list, std::type_identity_t<T> wanted) {
  Truth found = Truth::kFalse;
  Scan(list.size);
  for (const T& item : list) found = Or(found, Equal(item, wanted));
  return found;
}

template <typename T>
Int Count(List<T> list, std::type_identity_t<T> wanted) {
  Int count = 0;
  Scan(list.size);
  for (const T& item : list) count += Certainly(Equal(item, wanted)) ? 1 : 0;
  return count;
}

template <typename T>
Int IndexOf(List<T> list, std::type_identity_t<T> wanted) {
  Scan(list.size);
  for (Int i = 0; i < list.size; ++i) {
    if (Certainly(Equal(list.data[i], wanted))) return i;
  }
  raw::NotFound();
}

// The first of each item, in order.
template <typename T>
List<T> Distinct(List<T> list) {
  Vector<T> distinct;
  for (const T& item : list) {
    if (!Possibly(Contains<T>(distinct, item))) distinct.Append(item);
  }
  return distinct;
}

// Nearly all lists hold ints or dims. Compiling those once takes a third off the size of a rule.
extern template class Vector<Int>;
extern template class Vector<Dim>;
extern template Int At(List<Int> list, Int index);
extern template Dim At(List<Dim> list, Int index);
extern template Truth Contains(List<Int> list, Int wanted);
extern template Int Count(List<Int> list, Int wanted);
extern template Truth Equal(List<Int> a, List<Int> b);
extern template Truth Equal(List<Dim> a, List<Dim> b);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_LISTS_H_
