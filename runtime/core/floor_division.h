// Python's // and % on 64-bit integers.

#ifndef OPFORGE_CORE_FLOOR_DIVISION_H_
#define OPFORGE_CORE_FLOOR_DIVISION_H_

#include <cstdint>

namespace opforge {

// Both require b != 0, and FloorQuotient also that the result fits.
inline int64_t FloorRemainder(int64_t a, int64_t b) {
  const int64_t remainder = b == -1 ? 0 : a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}
inline int64_t FloorQuotient(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

}  // namespace opforge

#endif  // OPFORGE_CORE_FLOOR_DIVISION_H_
