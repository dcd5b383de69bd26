#include "opforge/rule/dims.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "absl/status/statusor.h"
#include "opforge/core/dim_math.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"
#include "opforge/rule/run.h"

namespace opforge::rule {
namespace {

// The steps of a run that one operation on expressions counts for.
constexpr Int kSymbolicSteps = 512;

using Symbolic = absl::StatusOr<opforge::Dim>(const opforge::Dim&, const opforge::Dim&);

[[gnu::noinline]] Dim Boxed(Int number) { return Run::Current().Keep(opforge::Dim(number)); }

// Unlike Owned, this counts no reference.
const opforge::Dim& Viewed(const Dim& dim) { return AsSpan({&dim, 1}).front(); }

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

[[gnu::noinline]] Truth Compared(Truth (*comparison)(const opforge::Dim&, const opforge::Dim&),
                                 Dim a, Dim b) {
  Run::Current().Spend(kSymbolicSteps);
  return comparison(Viewed(a), Viewed(b));
}

bool AllPlain(List<Dim> dims) {
  Scan(dims.size);
  return std::all_of(dims.begin(), dims.end(), [](Dim dim) { return dim.is_plain(); });
}

List<Int> AsNumbers(List<Dim> plain) { return raw::As<Int>(raw::Of(plain)); }

Scaled Number(double number) { return {true, number, kUnknown, Dim(1)}; }
Scaled Fraction(Dim numerator, Dim denominator) { return {false, 0, numerator, denominator}; }

// A float is a fraction whose denominator is a power of two. If both parts are short, multiplying a
// size by it does not round, so arithmetic on the parts gives what floats would.
Scaled AsFraction(const Scaled& a) {
  constexpr Int kLargestDenominator = Int{1} << 16;
  if (!a.is_number) return a;
  for (Int denominator = 1; denominator <= kLargestDenominator; denominator *= 2) {
    const double numerator = a.number * ToFloat(denominator);
    if (numerator == std::trunc(numerator) && std::fabs(numerator) < 0x1p32) {
      return Fraction(Dim(static_cast<Int>(numerator)), Dim(denominator));
    }
  }
  return Fraction(kUnknown, Dim(1));
}

// Whether floats hold the fraction without rounding. One that rounds, such as n / 3, still has the
// right floor, but more arithmetic on it might not.
bool IsExact(const Scaled& fraction) {
  const Int denominator = fraction.denominator.bits;
  return denominator > 0 && std::has_single_bit(static_cast<uint64_t>(denominator));
}

bool IsWhole(const Scaled& fraction) { return fraction.denominator.bits == 1; }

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

Dim Add(Dim a, Dim b) { return Apply<Add, dims::Add>(a, b); }
Dim Sub(Dim a, Dim b) { return Apply<Sub, dims::Sub>(a, b); }
Dim FloorDiv(Dim a, Dim b) { return b.bits == 1 ? a : Apply<FloorDiv, dims::FloorDiv>(a, b); }
Dim Mod(Dim a, Dim b) { return Apply<Mod, dims::Mod>(a, b); }
Dim Min(Dim a, Dim b) { return Apply<Min, dims::Min>(a, b); }
Dim Max(Dim a, Dim b) { return Apply<Max, dims::Max>(a, b); }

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

Truth Equal(Dim a, Dim b) {
  if (a.is_plain() && b.is_plain()) return ToTruth(a.bits == b.bits);
  return a.bits == b.bits && !IsUnknown(a) ? Truth::kTrue : Compared(dims::Equal, a, b);
}

Truth Less(Dim a, Dim b) {
  if (a.is_plain() && b.is_plain()) return ToTruth(a.bits < b.bits);
  // Every result is held to this, and most dims that are not numbers are bare names.
  if (b.bits == 0 && !Viewed(a).name().empty()) return Truth::kFalse;
  return Compared(dims::Less, a, b);
}

Scaled ToScaled(double number) { return Number(number); }

Scaled ToScaled(Dim dim) {
  return IsKnown(dim) ? Number(ToFloat(Known(dim))) : Fraction(dim, Dim(1));
}

Scaled Negate(const Scaled& a) {
  return a.is_number ? Number(-a.number) : Fraction(Negate(a.numerator), a.denominator);
}

Scaled Add(const Scaled& a, const Scaled& b) {
  if (a.is_number && b.is_number) return Number(a.number + b.number);
  const Scaled x = AsFraction(a);
  const Scaled y = AsFraction(b);
  if (!(IsExact(x) && IsExact(y)) && !IsWhole(x) && !IsWhole(y)) return ToScaled(kUnknown);
  return Fraction(Add(Mul(x.numerator, y.denominator), Mul(y.numerator, x.denominator)),
                  Mul(x.denominator, y.denominator));
}

Scaled Mul(const Scaled& a, const Scaled& b) {
  if (a.is_number && b.is_number) return Number(a.number * b.number);
  const Scaled x = AsFraction(a);
  const Scaled y = AsFraction(b);
  if (!IsExact(x) || !IsExact(y)) return ToScaled(kUnknown);
  return Fraction(Mul(x.numerator, y.numerator), Mul(x.denominator, y.denominator));
}

Scaled Divide(const Scaled& a, const Scaled& b) {
  if (b.is_number && (a.is_number || b.number == 0)) return Number(FloatDivide(a.number, b.number));
  const Scaled x = AsFraction(a);
  const Scaled y = AsFraction(b);
  if (!IsExact(x) || !IsExact(y)) return ToScaled(kUnknown);
  const Scaled quotient =
      Fraction(Mul(x.numerator, y.denominator), Mul(x.denominator, y.numerator));
  if (!b.is_number || b.number > 0) return quotient;
  return Fraction(Negate(quotient.numerator), Negate(quotient.denominator));
}

Dim Floor(const Scaled& a) {
  return a.is_number ? ToDim(Floor(a.number)) : FloorDiv(a.numerator, a.denominator);
}

Dim Ceil(const Scaled& a) {
  return a.is_number ? ToDim(Ceil(a.number)) : CeilDiv(a.numerator, a.denominator);
}

Dim Trunc(const Scaled& a) {
  if (a.is_number) return ToDim(Trunc(a.number));
  const Dim down = Floor(a);
  if (IsWhole(a) || Certainly(GreaterEqual(down, Dim(0)))) return down;
  return Add(Max(down, Dim(0)), Min(Ceil(a), Dim(0)));
}

Dim Round(const Scaled& a) {
  if (a.is_number) return ToDim(Round(a.number));
  const Dim n = a.numerator;
  const Dim d = a.denominator;
  if (Certainly(Equal(Mod(n, d), Dim(0)))) return FloorDiv(n, d);
  if (Possibly(Less(d, Dim(0)))) return kUnknown;
  // Just under a half is added, and a whole half where rounding down would give an odd number.
  const Dim half = Add(Sub(d, Dim(1)), Mod(FloorDiv(n, d), Dim(2)));
  return FloorDiv(Add(Mul(n, Dim(2)), half), Mul(d, Dim(2)));
}

Truth Equal(const Scaled& a, const Scaled& b) {
  return a.is_number && b.is_number ? ToTruth(a.number == b.number) : Truth::kUndecided;
}

Truth Less(const Scaled& a, const Scaled& b) {
  return a.is_number && b.is_number ? ToTruth(a.number < b.number) : Truth::kUndecided;
}

}  // namespace opforge::rule
