// Scaled: floats that are computed from dims.

#include <bit>
#include <cmath>
#include <cstdint>

#include "opforge/rule/dims.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"

namespace opforge::rule {
namespace {

Scaled Number(double number) { return {true, number, kUnknown, Dim(1)}; }
Scaled Integer(Int number) { return {true, ToFloat(number), ToDim(number), Dim(1)}; }
Scaled Fraction(Dim numerator, Dim denominator) { return {false, 0, numerator, denominator}; }

// A float is a fraction whose denominator is a power of two. If both parts are short, multiplying a
// size by it does not round, so arithmetic on the parts gives what floats would.
Scaled AsFraction(const Scaled& a) {
  constexpr Int kLargestDenominator = Int{1} << 16;
  if (!a.is_number || !IsUnknown(a.numerator)) return Fraction(a.numerator, a.denominator);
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

// A number that came from an integer keeps it, as a double may not hold it.
bool IsInteger(const Scaled& a) { return a.is_number && !IsUnknown(a.numerator); }

// Both over one positive denominator, if floats hold them exactly.
struct Aligned {
  Dim a;
  Dim b;
  Dim denominator;
};
Aligned Align(const Scaled& a, const Scaled& b) {
  const Scaled x = AsFraction(a);
  const Scaled y = AsFraction(b);
  if (!IsExact(x) || !IsExact(y)) return {kUnknown, kUnknown, Dim(1)};
  const Dim common = Max(x.denominator, y.denominator);
  return {Mul(x.numerator, FloorDiv(common, x.denominator)),
          Mul(y.numerator, FloorDiv(common, y.denominator)), common};
}

bool AreFloats(const Scaled& a, const Scaled& b) {
  return a.is_number && b.is_number && !(IsInteger(a) && IsInteger(b));
}

Scaled Simplest(Dim numerator, Dim denominator) {
  if (!IsKnown(numerator) || !IsKnown(denominator)) return Fraction(numerator, denominator);
  if (denominator.bits == 1) return Integer(Known(numerator));
  return Number(ToFloat(Known(numerator)) / ToFloat(Known(denominator)));
}

Scaled FoldReals(List<Scaled> items, Scaled result,
                 Scaled (*combine)(const Scaled&, const Scaled&)) {
  Scan(items.size);
  for (const Scaled& item : items) result = combine(result, item);
  return result;
}

}  // namespace

Scaled ToScaled(double number) { return Number(number); }

Scaled ToScaled(Dim dim) { return IsKnown(dim) ? Integer(Known(dim)) : Fraction(dim, Dim(1)); }

Scaled Negate(const Scaled& a) {
  if (a.is_number && !IsInteger(a)) return Number(-a.number);
  return Simplest(Negate(a.numerator), a.denominator);
}

Scaled Add(const Scaled& a, const Scaled& b) {
  if (a.is_number && b.is_number) {
    Int sum = 0;
    const bool is_exact =
        !AreFloats(a, b) && !__builtin_add_overflow(Known(a.numerator), Known(b.numerator), &sum);
    return is_exact ? Integer(sum) : Number(a.number + b.number);
  }
  const Scaled x = AsFraction(a);
  const Scaled y = AsFraction(b);
  if (!(IsExact(x) && IsExact(y)) && !IsWhole(x) && !IsWhole(y)) return ToScaled(kUnknown);
  if (IsExact(x) && IsExact(y)) {
    const Aligned both = Align(x, y);
    return Simplest(Add(both.a, both.b), both.denominator);
  }
  return Fraction(Add(Mul(x.numerator, y.denominator), Mul(y.numerator, x.denominator)),
                  Mul(x.denominator, y.denominator));
}

Scaled Mul(const Scaled& a, const Scaled& b) {
  if (a.is_number && b.is_number) {
    Int product = 0;
    const bool is_exact = !AreFloats(a, b) &&
                          !__builtin_mul_overflow(Known(a.numerator), Known(b.numerator), &product);
    return is_exact ? Integer(product) : Number(a.number * b.number);
  }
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
  return a.is_number && !IsInteger(a) ? ToDim(Floor(a.number))
                                      : FloorDiv(a.numerator, a.denominator);
}

Dim Ceil(const Scaled& a) {
  return a.is_number && !IsInteger(a) ? ToDim(Ceil(a.number)) : CeilDiv(a.numerator, a.denominator);
}

Dim Trunc(const Scaled& a) {
  if (a.is_number) return IsInteger(a) ? a.numerator : ToDim(Trunc(a.number));
  const Dim down = Floor(a);
  if (IsWhole(a) || Certainly(GreaterEqual(down, Dim(0)))) return down;
  return Add(Max(down, Dim(0)), Min(Ceil(a), Dim(0)));
}

Dim Round(const Scaled& a) {
  if (a.is_number) return IsInteger(a) ? a.numerator : ToDim(Round(a.number));
  const Dim n = a.numerator;
  const Dim d = a.denominator;
  if (Certainly(Equal(Mod(n, d), Dim(0)))) return FloorDiv(n, d);
  if (Possibly(Less(d, Dim(0)))) return kUnknown;
  // Just under a half is added, and a whole half where rounding down would give an odd number.
  const Dim half = Add(Sub(d, Dim(1)), Mod(FloorDiv(n, d), Dim(2)));
  return FloorDiv(Add(Mul(n, Dim(2)), half), Mul(d, Dim(2)));
}

Truth Equal(const Scaled& a, const Scaled& b) {
  if (AreFloats(a, b)) return ToTruth(a.number == b.number);
  const Aligned both = Align(a, b);
  return Equal(both.a, both.b);
}

Truth Less(const Scaled& a, const Scaled& b) {
  if (AreFloats(a, b)) return ToTruth(a.number < b.number);
  const Aligned both = Align(a, b);
  return Less(both.a, both.b);
}

Scaled Min(const Scaled& a, const Scaled& b) {
  if (a.is_number && b.is_number) return Certainly(Less(b, a)) ? b : a;
  const Aligned both = Align(a, b);
  return Simplest(Min(both.a, both.b), both.denominator);
}

Scaled Max(const Scaled& a, const Scaled& b) {
  if (a.is_number && b.is_number) return Certainly(Less(a, b)) ? b : a;
  const Aligned both = Align(a, b);
  return Simplest(Max(both.a, both.b), both.denominator);
}

Scaled Abs(const Scaled& a) {
  if (a.is_number && !IsInteger(a)) return Number(std::fabs(a.number));
  return Simplest(Abs(a.numerator), Abs(a.denominator));
}

Scaled Sum(List<Scaled> items) { return FoldReals(items, Integer(0), Add); }
Scaled Prod(List<Scaled> items) { return FoldReals(items, Integer(1), Mul); }
Scaled Min(List<Scaled> items) { return FoldReals(items, First(items), Min); }
Scaled Max(List<Scaled> items) { return FoldReals(items, First(items), Max); }

double Known(const Scaled& a) {
  if (!a.is_number) Fault("a float must be a number here, but depends on a size that is not");
  return a.number;
}

}  // namespace opforge::rule
