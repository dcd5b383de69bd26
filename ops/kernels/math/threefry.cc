#include "ops/kernels/math/threefry.h"

#include <bit>
#include <cstdint>
#include <utility>

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/math/threefry.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

// With its rounds unrolled, the loop is vectorised across blocks.
HWY_FLATTEN void EncryptCounters(const RandomWords& key, const RandomWords& counter, int64_t count,
                                 uint64_t* HWY_RESTRICT out) {
  constexpr int kRotations[8][2] = {{14, 16}, {52, 57}, {23, 40}, {5, 37},
                                    {25, 33}, {46, 12}, {58, 22}, {32, 32}};
  constexpr uint64_t kParity = 0x1BD1'1BDA'A9FC'1A22;
  const uint64_t keys[] = {key[0], key[1], key[2], key[3],
                           kParity ^ key[0] ^ key[1] ^ key[2] ^ key[3]};
  for (int64_t block = 0; block < count; ++block) {
    uint64_t a = counter[0] + block;
    uint64_t b = counter[1] + block;
    uint64_t c = counter[2] + block;
    uint64_t d = counter[3] + block;
#pragma GCC unroll 20
    for (int round = 0; round < 20; ++round) {
      if (const int turn = round / 4; round % 4 == 0) {
        a += keys[turn];
        b += keys[(turn + 1) % 5];
        c += keys[(turn + 2) % 5];
        d += keys[(turn + 3) % 5] + turn;
      }
      a += b;
      c += d;
      b = std::exchange(d, std::rotl(b, kRotations[round % 8][0]) ^ a);
      b = std::rotl(b, kRotations[round % 8][1]) ^ c;
    }
    out[4 * block] = a;
    out[4 * block + 1] = b;
    out[4 * block + 2] = c;
    out[4 * block + 3] = d;
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(EncryptCounters);

void ThreefrySeries(const RandomWords& key, const RandomWords& counter, int64_t count,
                    uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(EncryptCounters)(key, counter, count, out);
}

RandomWords Threefry(const RandomWords& key, const RandomWords& counter) {
  RandomWords words;
  ThreefrySeries(key, counter, 1, words.data());
  return words;
}

}  // namespace opforge::kernels
#endif
