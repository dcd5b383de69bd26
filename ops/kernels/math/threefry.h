// The block function of the generator Threefry, from which random.h draws its numbers.

#ifndef OPFORGE_OPS_KERNELS_MATH_THREEFRY_H_
#define OPFORGE_OPS_KERNELS_MATH_THREEFRY_H_

#include <array>
#include <cstdint>

namespace opforge::kernels {

using RandomWords = std::array<uint64_t, 4>;

// Twenty rounds on four words of 64 bits, without the last addition of the key.
RandomWords Threefry(const RandomWords& key, const RandomWords& counter);

// Writes the words of `count` blocks. From one to the next, each word of the counter grows by one.
void ThreefrySeries(const RandomWords& key, const RandomWords& counter, int64_t count,
                    uint64_t* out);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_THREEFRY_H_
