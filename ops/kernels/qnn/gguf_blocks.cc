#include "ops/kernels/qnn/gguf_blocks.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "opforge/core/errors.h"
#include "opforge/core/narrow_float.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"

namespace opforge::kernels {
namespace {

using Block = const uint8_t*;

constexpr int kMaxElements = 256;

float Half(Block at) { return Float16::ToFloat(at[0] | at[1] << 8); }

// Number i of a list of `bits`-bit numbers. Each `width` bytes hold as many numbers in their lowest
// bits, then as many in the next bits, and so on.
int Bits(Block at, int bits, int width, int i) {
  const int planes = 8 / bits;
  return at[i / (width * planes) * width + i % width] >> (i / width % planes * bits) &
         ((1 << bits) - 1);
}

float Scaled(float scale, int steps) { return scale * static_cast<float>(steps); }

// The unevenly spaced values of the iq4 formats, and twice those of float4_e2m1fn.
constexpr int8_t kUneven[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                              1,    13,   25,  38,  53,  69,  89,  113};
constexpr int8_t kDoubledFloat4[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

// Each function below gives element i of a block.

float Q1(Block b, int i) { return Scaled(Half(b), 2 * Bits(b + 2, 1, 1, i) - 1); }
float Q2(Block b, int i) { return Scaled(Half(b), Bits(b + 2, 2, 1, i) - 1); }
float Q4(Block b, int i) { return Scaled(Half(b), Bits(b + 2, 4, 16, i) - 8); }
float Q4Offset(Block b, int i) { return Scaled(Half(b), Bits(b + 4, 4, 16, i)) + Half(b + 2); }

int FiveBits(Block at, int i) { return Bits(at + 4, 4, 16, i) | Bits(at, 1, 1, i) << 4; }
float Q5(Block b, int i) { return Scaled(Half(b), FiveBits(b + 2, i) - 16); }
float Q5Offset(Block b, int i) { return Scaled(Half(b), FiveBits(b + 4, i)) + Half(b + 2); }

template <int kStart>
float Q8(Block b, int i) {
  return Scaled(Half(b), static_cast<int8_t>(b[kStart + i]));
}

float Q2K(Block b, int i) {
  const int scales = b[i / 16];
  return Scaled(Scaled(Half(b + 80), scales & 15), Bits(b + 16, 2, 32, i)) -
         Scaled(Half(b + 82), scales >> 4);
}

float Q3K(Block b, int i) {
  const int scale = (Bits(b + 96, 4, 8, i / 16) | Bits(b + 104, 2, 4, i / 16) << 4) - 32;
  return Scaled(Scaled(Half(b + 108), scale),
                (Bits(b + 32, 2, 32, i) | Bits(b, 1, 32, i) << 2) - 4);
}

// The formats q4_k and q5_k share their eight scales and offsets of six bits.
float WithSixBitScales(Block b, int i, int steps) {
  const auto six_bits = [&, run = i / 32](int kind) {
    const int packed = b[4 + 4 * kind + run % 4];
    return run < 4 ? packed & 63 : Bits(b + 12, 4, 4, 4 * kind + run % 4) | packed >> 6 << 4;
  };
  return Scaled(Scaled(Half(b), six_bits(0)), steps) - Scaled(Half(b + 2), six_bits(1));
}
float Q4K(Block b, int i) { return WithSixBitScales(b, i, Bits(b + 16, 4, 32, i)); }
float Q5K(Block b, int i) {
  return WithSixBitScales(b, i, Bits(b + 48, 4, 32, i) | Bits(b + 16, 1, 32, i) << 4);
}

float Q6K(Block b, int i) {
  const float scale = Scaled(Half(b + 208), static_cast<int8_t>(b[192 + i / 16]));
  return Scaled(scale, (Bits(b, 4, 64, i) | Bits(b + 128, 2, 32, i) << 4) - 32);
}

float Q8K(Block b, int i) {
  const uint32_t scale = b[0] | b[1] << 8 | b[2] << 16 | uint32_t{b[3]} << 24;
  return Scaled(std::bit_cast<float>(scale), static_cast<int8_t>(b[4 + i]));
}

float Iq4(Block b, int i) { return Scaled(Half(b), kUneven[Bits(b + 2, 4, 16, i)]); }

float Iq4Xs(Block b, int i) {
  const int scale = (Bits(b + 4, 4, 1, i / 32) | Bits(b + 2, 2, 1, i / 32) << 4) - 32;
  return Scaled(Scaled(Half(b), scale), kUneven[Bits(b + 8, 4, 16, i)]);
}

// A byte is a fraction of 256, whose digits in base 3 are planes of 32, 16 and then 4 elements.
float Ternary1(Block b, int i) {
  constexpr int kPowers[] = {1, 3, 9, 27, 81};
  const int width = i < 160 ? 32 : i < 240 ? 16 : 4;
  const int start = i < 160 ? 0 : i < 240 ? 32 : 48;
  const int place = i - 5 * start;
  return Scaled(Half(b + 52),
                b[start + place % width] * kPowers[place / width] % 256 * 3 / 256 - 1);
}

float Ternary2(Block b, int i) { return Scaled(Half(b + 64), Bits(b, 2, 32, i) - 1); }

float MxFloat4(Block b, int i) {
  return Scaled(std::ldexp(1.0F, b[0] - 128), kDoubledFloat4[Bits(b + 1, 4, 16, i)]);
}

// Each scale is a float8_e4m3fn without a sign, and with zero in the place of its NaN.
float NvFloat4(Block b, int i) {
  const int bits = b[i / 16];
  const float scale = bits == 0xFF ? 480 : bits == 0x7F ? 0 : Float8E4M3Fn::ToFloat(bits & 0x7F);
  return Scaled(scale / 2, kDoubledFloat4[Bits(b + 4, 4, 8, i)]);
}

struct Format {
  std::string_view name;
  int elements;
  void (*decode)(Block block, float* out);
};

template <int kElements, float (*kElement)(Block, int)>
constexpr Format FormatOf(std::string_view name) {
  return {name, kElements, [](Block block, float* __restrict out) {
            for (int i = 0; i < kElements; ++i) out[i] = kElement(block, i);
          }};
}

constexpr Format kFormats[] = {
    FormatOf<128, Q1>("q1_0"),        FormatOf<64, Q2>("q2_0"),
    FormatOf<32, Q4>("q4_0"),         FormatOf<32, Q4Offset>("q4_1"),
    FormatOf<32, Q5>("q5_0"),         FormatOf<32, Q5Offset>("q5_1"),
    FormatOf<32, Q8<2>>("q8_0"),      FormatOf<32, Q8<4>>("q8_1"),
    FormatOf<256, Q2K>("q2_k"),       FormatOf<256, Q3K>("q3_k"),
    FormatOf<256, Q4K>("q4_k"),       FormatOf<256, Q5K>("q5_k"),
    FormatOf<256, Q6K>("q6_k"),       FormatOf<256, Q8K>("q8_k"),
    FormatOf<32, Iq4>("iq4_nl"),      FormatOf<256, Iq4Xs>("iq4_xs"),
    FormatOf<256, Ternary1>("tq1_0"), FormatOf<256, Ternary2>("tq2_0"),
    FormatOf<32, MxFloat4>("mxfp4"),  FormatOf<64, NvFloat4>("nvfp4"),
};

}  // namespace

absl::Status DecodeGgufBlocks(const Tensor& blocks, std::string_view format, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const Format* found = std::ranges::find(kFormats, format, &Format::name);
  if (found == std::end(kFormats)) {
    return ValueError("the format ", format, " needs a codebook that opforge does not have");
  }
  const int64_t count = result.size() / found->elements;
  const int64_t bytes = blocks.size() / count;
  ParallelFor(count, GrainFor(found->elements), [&](int64_t begin, int64_t end) {
    float values[kMaxElements];
    for (int64_t i = begin; i < end; ++i) {
      found->decode(blocks.data<uint8_t>() + i * bytes, values);
      Convert(values, DType::kFloat32, MutableAt(result, i * found->elements), result.dtype(),
              found->elements);
    }
  });
  return absl::OkStatus();
}

}  // namespace opforge::kernels
