// Arithmetic on ints and floats, with Python's meaning. What Python would refuse, and an int past
// 64 bits, ends the run with an error.

#ifndef OPFORGE_RULE_NUMBERS_H_
#define OPFORGE_RULE_NUMBERS_H_

#include "opforge/rule/values.h"

namespace opforge::rule {

[[noreturn]] Int Overflow();

inline Int Add(Int a, Int b) { return __builtin_add_overflow(a, b, &a) ? Overflow() : a; }
inline Int Sub(Int a, Int b) { return __builtin_sub_overflow(a, b, &a) ? Overflow() : a; }
inline Int Mul(Int a, Int b) { return __builtin_mul_overflow(a, b, &a) ? Overflow() : a; }
inline Int Negate(Int a) { return Sub(0, a); }
inline Int Abs(Int a) { return a < 0 ? Negate(a) : a; }
inline Int Min(Int a, Int b) { return b < a ? b : a; }
inline Int Max(Int a, Int b) { return b > a ? b : a; }
Int FloorDiv(Int a, Int b);
Int Mod(Int a, Int b);
Int CeilDiv(Int a, Int b);
Int Pow(Int base, Int exponent);
Int ShiftLeft(Int a, Int bits);
Int ShiftRight(Int a, Int bits);
Int Gcd(Int a, Int b);

inline Int ToInt(bool value) { return value ? 1 : 0; }
inline bool ToBool(Int value) { return value != 0; }
inline double ToFloat(Int value) { return static_cast<double>(value); }
List<Int> ToInts(List<bool> values);

inline double FloatMin(double a, double b) { return b < a ? b : a; }
inline double FloatMax(double a, double b) { return b > a ? b : a; }
inline double FloatAbs(double a) { return __builtin_fabs(a); }
inline bool IsFinite(double a) { return __builtin_isfinite(a) != 0; }
inline bool IsNan(double a) { return __builtin_isnan(a) != 0; }
double FloatDivide(double a, double b);
double FloatFloorDiv(double a, double b);
double FloatMod(double a, double b);
double FloatPow(double base, double exponent);
double Sqrt(double a);

Int Floor(double a);
Int Ceil(double a);
Int Trunc(double a);
// A half goes to the even neighbour.
Int Round(double a);
// For an element of a tensor whose dtype the schema leaves open, where an int is needed.
Int WholeNumber(double a);

Int RangeLength(Int start, Int stop, Int step);
// The item is in the range, so it fits even where the product does not.
inline Int RangeItem(Int start, Int step, Int index) {
  return static_cast<Int>(static_cast<uint64_t>(start) + static_cast<uint64_t>(step) * index);
}
Int ZipLength(Int a, Int b, bool strict);

Int Sum(List<Int> items);
Int Prod(List<Int> items);
Int Min(List<Int> items);
Int Max(List<Int> items);
List<Int> Sorted(List<Int> items, bool reverse);
double Sum(List<double> items);
double Prod(List<double> items);
double Min(List<double> items);
double Max(List<double> items);
List<double> Sorted(List<double> items, bool reverse);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_NUMBERS_H_
