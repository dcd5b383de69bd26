#include "opforge/rule/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "opforge/core/floor_division.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"

namespace opforge::rule {
namespace {

template <typename T>
void RequireDivisor(T divisor) {
  if (divisor == 0) Fault("division by zero");
}

uint64_t Magnitude(Int a) { return a < 0 ? -static_cast<uint64_t>(a) : a; }

Int Fitting(uint64_t magnitude) {
  return magnitude > INT64_MAX ? Overflow() : static_cast<Int>(magnitude);
}

Int FromWhole(double whole) {
  if (!std::isfinite(whole)) Fault("{} is not a finite number", {whole});
  return whole >= -0x1p63 && whole < 0x1p63 ? static_cast<Int>(whole) : Overflow();
}

void RequireShift(Int bits) {
  if (bits < 0) Fault("a shift by {} bits is negative", {bits});
}

template <typename T>
List<T> SortedCopy(List<T> items, bool reverse) {
  // Sorting takes some steps for each item.
  Scan(items.size * 8);
  const List<T> copy = raw::As<T>(raw::Copy(raw::Of(items), sizeof(T)));
  T* const data = const_cast<T*>(copy.data);
  std::sort(data, data + copy.size);
  if (reverse) std::reverse(data, data + copy.size);
  return copy;
}

}  // namespace

Int Overflow() { Fault("an integer overflows 64 bits"); }

Int FloorDiv(Int a, Int b) {
  RequireDivisor(b);
  if (b == -1) return Negate(a);
  return FloorQuotient(a, b);
}

Int Mod(Int a, Int b) {
  RequireDivisor(b);
  return FloorRemainder(a, b);
}

Int CeilDiv(Int a, Int b) { return FloorDiv(a, b) + ToInt(Mod(a, b) != 0); }

Int Pow(Int base, Int exponent) {
  if (exponent < 0) Fault("an int cannot be raised to the negative power {}", {exponent});
  Int result = exponent % 2 == 0 ? 1 : base;
  for (exponent /= 2; exponent != 0; exponent /= 2) {
    base = Mul(base, base);
    if (exponent % 2 != 0) result = Mul(result, base);
  }
  return result;
}

Int ShiftLeft(Int a, Int bits) {
  RequireShift(bits);
  if (a == 0) return 0;
  return bits > 63 || (a << bits) >> bits != a ? Overflow() : a << bits;
}

Int ShiftRight(Int a, Int bits) {
  RequireShift(bits);
  return a >> Min(bits, 63);
}

Int Gcd(Int a, Int b) { return Fitting(std::gcd(Magnitude(a), Magnitude(b))); }

List<Int> ToInts(List<bool> values) { return Converted<Int>(values, ToInt); }

double FloatDivide(double a, double b) {
  RequireDivisor(b);
  return a / b;
}

double FloatMod(double a, double b) {
  RequireDivisor(b);
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// Rounding a / b down would be one too many where that quotient rounds up to a whole number.
double FloatFloorDiv(double a, double b) {
  RequireDivisor(b);
  const double rest = std::fmod(a, b);
  const double quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (quotient == 0) return std::copysign(0.0, a / b);
  const double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

double FloatPow(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (!std::isfinite(result) && std::isfinite(base) && std::isfinite(exponent)) {
    Fault("{} ** {} is not a finite number", {base, exponent});
  }
  return result;
}

double Sqrt(double a) {
  if (a < 0) Fault("{} has no square root", {a});
  return std::sqrt(a);
}

Int Floor(double a) { return FromWhole(std::floor(a)); }
Int Ceil(double a) { return FromWhole(std::ceil(a)); }
Int Trunc(double a) { return FromWhole(std::trunc(a)); }
Int Round(double a) { return FromWhole(std::isfinite(a) ? a - std::remainder(a, 1.0) : a); }

Int WholeNumber(double a) {
  if (a != std::trunc(a)) Fault("{} is not an integer", {a});
  // From here up, floats skip integers.
  if (std::fabs(a) >= 0x1p53) Fault("{} is too large to be exact; read it with int_value()", {a});
  return static_cast<Int>(a);
}

Int RangeLength(Int start, Int stop, Int step) {
  if (step == 0) Fault("the step of a range must not be zero");
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const uint64_t span = static_cast<uint64_t>(Max(start, stop)) - Min(start, stop);
  return Fitting((span - 1) / Magnitude(step) + 1);
}

Int ZipLength(Int a, Int b, bool strict) {
  if (strict && Max(a, 0) != Max(b, 0)) Fault("zip() has lists of {} and {} items", {a, b});
  return Min(a, b);
}

Int Sum(List<Int> items) { return Fold<Int>(items, 0, Add); }
Int Min(List<Int> items) { return Fold(items, First(items), Min); }
Int Max(List<Int> items) { return Fold(items, First(items), Max); }
List<Int> Sorted(List<Int> items, bool reverse) { return SortedCopy(items, reverse); }

// A zero at the end saves a product that would overflow before it.
Int Prod(List<Int> items) { return Count(items, 0) > 0 ? 0 : Fold<Int>(items, 1, Mul); }

double Sum(List<double> items) {
  return Fold<double>(items, 0, [](double a, double b) { return a + b; });
}
double Prod(List<double> items) {
  return Fold<double>(items, 1, [](double a, double b) { return a * b; });
}
double Min(List<double> items) { return Fold(items, First(items), FloatMin); }
double Max(List<double> items) { return Fold(items, First(items), FloatMax); }

List<double> Sorted(List<double> items, bool reverse) {
  if (std::any_of(items.begin(), items.end(), IsNan)) Fault("a list with nan cannot be sorted");
  return SortedCopy(items, reverse);
}

}  // namespace opforge::rule
