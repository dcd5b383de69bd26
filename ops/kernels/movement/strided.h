// Copies between strided views. They know the size of an element and not its type, so one piece of
// code serves every dtype.
//
//   // Transposes a 2 by 3 matrix of floats.
//   CopyStrided({{.size = 3, .src = 1, .dst = 2}, {.size = 2, .src = 3, .dst = 1}}, in, out, 4);
//
// Strides count elements. They may be negative, and those of the source may be 0. No element of the
// destination may be written twice, or overlap the source. The axes may come in any order: they are
// sorted, merged and cut into tiles that fit the cache, and large copies use threads.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_STRIDED_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_STRIDED_H_

#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "ops/kernels/support/extents.h"  // IWYU pragma: export

namespace opforge::kernels {

struct CopyAxis {
  int64_t size;
  int64_t src;
  int64_t dst;
};
using CopyAxes = absl::InlinedVector<CopyAxis, 8>;

// `src` and `dst` point to the elements whose indices are all 0.
void CopyStrided(const CopyAxes& axes, const void* src, void* dst, int element_size);
void CopyStrided(std::span<const int64_t> sizes, const void* src,
                 std::span<const int64_t> src_strides, void* dst,
                 std::span<const int64_t> dst_strides, int element_size);

// Writes a strided view out densely, in row-major order.
void CopyToDense(std::span<const int64_t> sizes, const void* src,
                 std::span<const int64_t> src_strides, void* dst, int element_size);

// Transposes a dense tensor of `shape`: axis i of `dst` is axis `order[i]` of `src`.
void Permute(std::span<const int64_t> shape, std::span<const int64_t> order, const void* src,
             void* dst, int element_size);

// memcpy, on threads if it is large.
void CopyBytes(const void* src, void* dst, int64_t bytes);

// Writes `count` copies of one element.
void Fill(const void* element, void* dst, int64_t count, int element_size);
void FillZero(void* dst, int64_t bytes);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_STRIDED_H_
