// The sizes past which the runtime refuses its input. docs/limits.md lists them for users.

#ifndef OPFORGE_CORE_LIMITS_H_
#define OPFORGE_CORE_LIMITS_H_

#include <cstdint>

namespace opforge {

// Dimensions of a tensor.
inline constexpr int kMaxRank = 64;

// Terms and factors of a symbolic dim, written out in full.
inline constexpr int kMaxDimSize = 2048;
// A call gives a new name to a dim of its result that has grown longer than this.
inline constexpr int kMaxInferredDimSize = 128;
// Nesting of //, %, min and max in a symbolic dim.
inline constexpr int kMaxDimDepth = 100;

// Nesting of tuple and function types.
inline constexpr int kMaxTypeDepth = 256;
// Types within a type, written out in full.
inline constexpr int64_t kMaxTypeSize = int64_t{1} << 24;

// Nesting of lists, maps and attrs in a Value.
inline constexpr int kMaxValueDepth = 64;
// Values within the DictAttrs of one function, written out in full.
inline constexpr int64_t kMaxValueSize = int64_t{1} << 24;

// Function calls under way at once during evaluation.
inline constexpr int kMaxCallDepth = 1'000'000;
// Bodies that call ops with bodies.
inline constexpr int kMaxBodyDepth = 64;

}  // namespace opforge

#endif  // OPFORGE_CORE_LIMITS_H_
