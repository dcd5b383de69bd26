#include "opforge/rule/dims.h"

#include <algorithm>
#include <cstdint>

#include "absl/status/statusor.h"
#include "opforge/core/dim_math.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"
#include "opforge/rule/run.h"
#include "opforge/rule/truth.h"

namespace opforge::rule {
namespace {

using Symbolic = absl::StatusOr<opforge::Dim>(const opforge::Dim&, const opforge::Dim&);

[[gnu::noinline]] Dim Boxed(Int number) { return Run::Current().Keep(opforge::Dim(number)); }

[[gnu::noinline]] Dim Simplified(Symbolic* operation, Dim a, Dim b) {
  Run& run = Run::Current();
  run.Spend(kSymbolicSteps);
  return run.Keep(OrFault(operation(Viewed(a), Viewed(b))));
}

template <Int (*kOnNumbers)(Int, Int), Symbolic* kOnAny>
Dim Apply(Dim a, Dim b) {
  if (!a.is_plain() || !b.is_plain()) return Simplified(kOnAny, a, b);
  const Dim result(kOnNumbers(a.bits, b.bits));
  return result.is_plain() ? result : Boxed(result.bits);
}

// A division by zero is an error, so a call that divides has that as a condition.
Dim Divisor(Dim dim) { return dim.is_plain() || Assume(!Equal(dim, Dim(0))) ? dim : Dim(0); }

bool AllPlain(List<Dim> dims) {
  Scan(dims.size);
  return std::all_of(dims.begin(), dims.end(), [](Dim dim) { return dim.is_plain(); });
}

List<Int> AsNumbers(List<Dim> plain) { return raw::As<Int>(raw::Of(plain)); }

}  // namespace

Dim ToDim(Int number) { return Dim(number).is_plain() ? Dim(number) : Boxed(number); }

List<Dim> ToDims(List<Int> numbers) {
  const List<Dim> same = raw::As<Dim>(raw::Of(numbers));
  return AllPlain(same) ? same : Converted<Dim>(numbers, ToDim);
}

bool IsKnown(Dim dim) { return dim.is_plain() || Viewed(dim).is_number(); }

bool IsKnown(List<Dim> shape) {
  Scan(shape.size);
  return std::all_of(shape.begin(), shape.end(), [](Dim dim) { return IsKnown(dim); });
}

Int Known(Dim dim) {
  if (dim.is_plain()) return dim.bits;
  if (IsUnknown(dim)) Fault("a dimension must be a number here, but is unknown");
  if (!IsKnown(dim)) Fault("a dimension must be a number here, but is {}", {dim});
  return Viewed(dim).number();
}

List<Int> Known(List<Dim> shape) {
  if (AllPlain(shape)) return AsNumbers(shape);
  return Converted<Int>(shape, [](Dim dim) { return Known(dim); });
}

Dim Add(Dim a, Dim b) { return b.bits == 0 ? a : Apply<Add, dims::Add>(a, b); }
Dim Sub(Dim a, Dim b) { return b.bits == 0 ? a : Apply<Sub, dims::Sub>(a, b); }
Dim Min(Dim a, Dim b) { return Apply<Min, dims::Min>(a, b); }
Dim Max(Dim a, Dim b) { return Apply<Max, dims::Max>(a, b); }

Dim FloorDiv(Dim a, Dim b) {
  return b.bits == 1 ? a : Apply<FloorDiv, dims::FloorDiv>(a, Divisor(b));
}

Dim Mod(Dim a, Dim b) { return Apply<Mod, dims::Mod>(a, Divisor(b)); }

Dim Mul(Dim a, Dim b) {
  if (a.bits == 1 || b.bits == 1) return a.bits == 1 ? b : a;
  return Apply<Mul, dims::Mul>(a, b);
}

Dim CeilDiv(Dim a, Dim b) {
  if (IsKnown(a) && IsKnown(b)) return ToDim(CeilDiv(Known(a), Known(b)));
  // Both forms are right, and the first is the one that people write.
  return b.bits > 0 ? FloorDiv(Add(a, Dim(b.bits - 1)), b) : Negate(FloorDiv(Negate(a), b));
}

Dim Pow(Dim base, Int exponent) {
  if (IsKnown(base) || exponent <= 0) return ToDim(Pow(IsKnown(base) ? Known(base) : 1, exponent));
  const Dim root = Pow(base, exponent / 2);
  return Mul(Mul(root, root), exponent % 2 == 0 ? Dim(1) : base);
}

Dim Sum(List<Dim> items) { return Fold(items, Dim(0), Add); }
Dim Min(List<Dim> items) { return Fold(items, First(items), Min); }
Dim Max(List<Dim> items) { return Fold(items, First(items), Max); }

Dim Prod(List<Dim> items) {
  return AllPlain(items) ? ToDim(Prod(AsNumbers(items))) : Fold(items, Dim(1), Mul);
}

}  // namespace opforge::rule
