// Arithmetic on dims, and on floats computed from them. Numbers take a short path; the rest goes to
// "opforge/core/dim_math.h".

#ifndef OPFORGE_RULE_DIMS_H_
#define OPFORGE_RULE_DIMS_H_

#include "opforge/rule/values.h"

namespace opforge::rule {

Dim ToDim(Int number);
List<Dim> ToDims(List<Int> numbers);

bool IsKnown(Dim dim);
bool IsKnown(List<Dim> shape);
inline bool IsUnknown(Dim dim) { return dim.bits == kUnknown.bits; }
Int Known(Dim dim);
List<Int> Known(List<Dim> shape);

Dim Add(Dim a, Dim b);
Dim Sub(Dim a, Dim b);
Dim Mul(Dim a, Dim b);
Dim FloorDiv(Dim a, Dim b);
Dim Mod(Dim a, Dim b);
Dim CeilDiv(Dim a, Dim b);
Dim Min(Dim a, Dim b);
Dim Max(Dim a, Dim b);
Dim Pow(Dim base, Int exponent);
inline Dim Negate(Dim a) { return Sub(Dim(0), a); }
inline Dim Abs(Dim a) { return Max(a, Negate(a)); }

Dim Sum(List<Dim> items);
Dim Prod(List<Dim> items);
Dim Min(List<Dim> items);
Dim Max(List<Dim> items);

Truth Equal(Dim a, Dim b);
Truth Less(Dim a, Dim b);
inline Truth Greater(Dim a, Dim b) { return Less(b, a); }
inline Truth LessEqual(Dim a, Dim b) { return !Less(b, a); }
inline Truth GreaterEqual(Dim a, Dim b) { return !Less(a, b); }

Scaled ToScaled(Dim dim);
Scaled ToScaled(double number);
Scaled Add(const Scaled& a, const Scaled& b);
Scaled Mul(const Scaled& a, const Scaled& b);
Scaled Divide(const Scaled& a, const Scaled& b);
Scaled Negate(const Scaled& a);
inline Scaled Sub(const Scaled& a, const Scaled& b) { return Add(a, Negate(b)); }

Dim Floor(const Scaled& a);
Dim Ceil(const Scaled& a);
Dim Trunc(const Scaled& a);
Dim Round(const Scaled& a);

inline bool IsKnown(const Scaled& a) { return a.is_number; }
double Known(const Scaled& a);

Scaled Min(const Scaled& a, const Scaled& b);
Scaled Max(const Scaled& a, const Scaled& b);
Scaled Abs(const Scaled& a);
Scaled Sum(List<Scaled> items);
Scaled Prod(List<Scaled> items);
Scaled Min(List<Scaled> items);
Scaled Max(List<Scaled> items);

Truth Equal(const Scaled& a, const Scaled& b);
Truth Less(const Scaled& a, const Scaled& b);
inline Truth Greater(const Scaled& a, const Scaled& b) { return Less(b, a); }
inline Truth LessEqual(const Scaled& a, const Scaled& b) { return Or(Less(a, b), Equal(a, b)); }
inline Truth GreaterEqual(const Scaled& a, const Scaled& b) { return LessEqual(b, a); }

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_DIMS_H_
