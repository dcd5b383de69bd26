#include "opforge/rule/margins.h"

#include <algorithm>

#include "opforge/rule/dims.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/shapes.h"

namespace opforge::rule {
namespace {

// People write the extremes of int64 for the ends of an axis, and arithmetic on those would
// overflow.
constexpr Int kFar = Int{1} << 60;

Int Bounded(Int number) { return std::clamp(number, -kFar, kFar); }

Dim FromFront(Dim index, Dim extent) {
  if (Certainly(GreaterEqual(index, Dim(kFar)))) return extent;
  if (Certainly(LessEqual(index, Dim(-kFar)))) return Dim(-1);
  const Truth negative = Less(index, Dim(0));
  if (!Possibly(negative)) return index;
  if (Certainly(negative)) return Add(index, extent);
  return Add(index, Mul(extent, Min(Max(Negate(index), Dim(0)), Dim(1))));
}

// Each edge is clamped on its own side only, which keeps a symbolic count short.
Dim Edge(Dim extent, Dim index, bool upper, Int step) {
  if (step == 0) Fault("the step of a slice must not be zero");
  const Dim position = FromFront(index, extent);
  const Dim shift(step < 0 ? -1 : 0);
  return upper ? Min(position, Add(extent, shift)) : Max(position, shift);
}

}  // namespace

Dim SliceStart(Dim extent, Dim begin, Int step) { return Edge(extent, begin, step < 0, step); }

Int SliceStartAt(Int extent, Int begin, Int step) {
  return SliceStart(Dim(extent), Dim(Bounded(begin)), step).bits;
}

Dim SliceCount(Dim extent, Dim first, Dim end, Int step) {
  const Dim last = Edge(extent, end, step > 0, step);
  const Dim covered = step > 0 ? Sub(last, first) : Sub(first, last);
  return CeilDiv(Max(covered, Dim(0)), Abs(Dim(Bounded(step))));
}

Int PaddingAt(List<Int> padding, Int rank, Int axis, bool after) {
  const Int at = WrapAxis(axis, rank);
  if (padding.size == 1) return padding.data[0];
  if (padding.size == rank) return padding.data[at];
  if (padding.size - rank != rank) {
    Fault("padding for {} axes cannot have {} entries", {rank, padding.size});
  }
  return padding.data[after ? rank + at : at];
}

}  // namespace opforge::rule
