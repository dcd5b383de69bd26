#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/math/random.h"
#include "ops/kernels/support/convert.h"
#include "ops/relay/adapter.h"
#include "relay/other/random.decl.h"

namespace opforge::relay::kernels {
namespace {

// The ten words of a key. The first two words of the counter are a path, to which each split adds a
// bit. `next_bit` says where.
struct Key {
  static Key Read(const Tensor& tensor) {
    const uint64_t* w = tensor.data<uint64_t>();
    return {{{w[0], w[1], w[2], w[3]}, {w[4], w[5], w[6], w[7]}}, {w[8], w[9]}};
  }

  void Write(const Tensor& tensor) const {
    uint64_t* next = std::ranges::copy(stream.key, tensor.mutable_data<uint64_t>()).out;
    std::ranges::copy(next_bit, std::ranges::copy(stream.counter, next).out);
  }

  Key Branch(bool right) const {
    constexpr uint64_t kFirstBit = uint64_t{1} << 63;
    // When the first word of the path is full, it is hashed into the key and starts again.
    Key branch =
        next_bit[0] != 0 ? *this : Key{{Threefry(stream.key, stream.counter)}, {kFirstBit, 0}};
    if (right) branch.stream.counter[0] |= branch.next_bit[0];
    branch.next_bit[1] = branch.next_bit[0] == 1 ? kFirstBit : 0;
    branch.next_bit[0] >>= 1;
    return branch;
  }

  RandomStream stream;
  uint64_t next_bit[2];
};

// Returns the stream for drawing `count` words, and makes the key after it the first result.
RandomStream Advance(const Tensor& given, uint64_t count, Results& results) {
  Key key = Key::Read(given);
  if (key.stream.counter[3] >= std::numeric_limits<uint64_t>::max() - CounterSteps(count)) {
    key = key.Branch(/*right=*/true);
    key.stream.counter[2] = key.stream.counter[3] = 0;
  }
  const RandomStream stream = key.stream;
  key.stream.counter[2] = 0;
  key.stream.counter[3] += CounterSteps(count);
  key.Write(results[0]);
  return stream;
}

}  // namespace

absl::Status ThreefryGenerate(const Tensor& key, const ThreefryGenerateAttrs& /*attrs*/,
                              Results& results) {
  DrawWords(Advance(key, results[1].size(), results), results[1]);
  return absl::OkStatus();
}

absl::Status ThreefrySplit(const Tensor& key, Results& results) {
  Key::Read(key).Branch(/*right=*/false).Write(results[0]);
  Key::Read(key).Branch(/*right=*/true).Write(results[1]);
  return absl::OkStatus();
}

absl::Status Uniform(const Tensor& key, const Tensor& low, const Tensor& high,
                     const UniformAttrs& /*attrs*/, Results& results) {
  DrawUniform(Advance(key, results[1].size(), results), ElementAs<double>(low),
              ElementAs<double>(high), results[1]);
  return absl::OkStatus();
}

absl::Status Normal(const Tensor& key, const Tensor& mean, const Tensor& scale,
                    const NormalAttrs& /*attrs*/, Results& results) {
  DrawNormal(Advance(key, 2 * results[1].size(), results), ElementAs<double>(mean),
             ElementAs<double>(scale), results[1]);
  return absl::OkStatus();
}

absl::Status Multinomial(const Tensor& key, const Tensor& probs, const MultinomialAttrs& /*attrs*/,
                         Results& results) {
  return DrawClasses(Advance(key, results[1].size(), results), probs, /*logarithms=*/false,
                     results[1]);
}

}  // namespace opforge::relay::kernels
