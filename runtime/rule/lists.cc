#include "opforge/rule/lists.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"

namespace opforge::rule {
namespace raw {
namespace {

char* Put(Items items, Int width, char* to) {
  if (items.size != 0) std::memcpy(to, items.data, items.size * width);
  return to + items.size * width;
}

Items Joined(std::initializer_list<Items> lists, Int width) {
  return Flatten({lists.begin(), static_cast<Int>(lists.size())}, width);
}

// The bound of a slice as a position from `lowest` to `highest`.
Int Clamp(Int bound, Int size, Int lowest, Int highest) {
  return std::clamp(bound < 0 ? bound + size : bound, lowest, highest);
}

}  // namespace

void OutOfRange(Int index, Int size) {
  Fault("index {} is out of range for a list of {}", {index, size});
}

void NotFound() { Fault("the list has no such item"); }

void NoExtreme() { Fault("min() or max() of an empty list"); }

void RequireSize(Int size, Int wanted, bool or_more) {
  if (size == wanted || (or_more && size > wanted)) return;
  Fault("expected {}{} items to unpack, not {}", {or_more ? "at least "_s : ""_s, wanted, size});
}

Items Copy(Items items, Int width) {
  char* const data = static_cast<char*>(Allocate(items.size, width));
  Put(items, width, data);
  return {data, items.size};
}

Items Concat(Items a, Items b, Int width) {
  char* const data = static_cast<char*>(Allocate(a.size + b.size, width));
  Put(b, width, Put(a, width, data));
  return {data, a.size + b.size};
}

Items Flatten(List<Items> lists, Int width) {
  Int size = 0;
  for (const Items& list : lists) size += list.size;
  char* const data = static_cast<char*>(Allocate(size, width));
  char* next = data;
  for (const Items& list : lists) next = Put(list, width, next);
  return {data, size};
}

Items Repeat(Items items, Int times, Int width) {
  const Int size = Mul(items.size, Max(times, 0));
  char* const data = static_cast<char*>(Allocate(size, width));
  for (char* next = data; next != data + size * width;) next = Put(items, width, next);
  return {data, size};
}

Items Slice(Items items, Int start, Int stop, Int width) {
  start = Clamp(start, items.size, 0, items.size);
  return {items.data + start * width, Clamp(stop, items.size, start, items.size) - start};
}

Items Slice(Items items, Optional<Int> start, Optional<Int> stop, Optional<Int> step, Int width) {
  const Int by = step.present ? step.value : 1;
  if (by == 0) Fault("the step of a slice must not be zero");
  const Int lowest = by > 0 ? 0 : -1;
  const Int highest = items.size + lowest;
  const auto position = [&](Optional<Int> bound, bool is_low) {
    if (bound.present) return Clamp(bound.value, items.size, lowest, highest);
    return is_low ? lowest : highest;
  };
  const Int first = position(start, by > 0);
  const Int size = RangeLength(first, position(stop, by < 0), by);
  char* const data = static_cast<char*>(Allocate(size, width));
  for (Int i = 0; i < size; ++i) {
    Put({items.data + (first + i * by) * width, 1}, width, data + i * width);
  }
  return {data, size};
}

Items Splice(Items items, Int start, Int stop, Items inserted, Int width) {
  const Items before = Slice(items, 0, start, width);
  const Int end = Clamp(stop, items.size, before.size, items.size);
  return Joined({before, inserted, Slice(items, end, items.size, width)}, width);
}

const char* Grow(Items items, Int extra, Int width, int32_t& capacity) {
  constexpr Int kLeastCapacity = 8;
  const Int roomy = Max(extra == 0 ? 0 : 2 * items.size, kLeastCapacity);
  const Int room = Max(items.size + extra, Min(roomy, kMaxListLength));
  char* const data = static_cast<char*>(Allocate(room, width));
  capacity = static_cast<int32_t>(room);
  Put(items, width, data);
  return data;
}

}  // namespace raw

Truth Equal(IntOrList a, IntOrList b) {
  if (a.is_int != b.is_int) return Truth::kFalse;
  return a.is_int ? Equal(a.number, b.number) : Equal(a.list, b.list);
}

template class Vector<Int>;
template class Vector<Dim>;
template Int At(List<Int> list, Int index);
template Dim At(List<Dim> list, Int index);
template Truth Contains(List<Int> list, Int wanted);
template Int Count(List<Int> list, Int wanted);
template Truth Equal(List<Int> a, List<Int> b);
template Truth Equal(List<Dim> a, List<Dim> b);

}  // namespace opforge::rule
