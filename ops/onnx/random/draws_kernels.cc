#include <bit>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "onnx/random/draws.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/math/random.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

RandomStream StreamOf(std::optional<double> seed, Results& results) {
  // A file holds the seed as a float32, and saving must not change the numbers.
  return {.key = {seed ? std::bit_cast<uint32_t>(static_cast<float>(*seed)) : results.seed()}};
}

template <typename Attrs>
absl::Status Normal(const Attrs& attrs, Results& results) {
  DrawNormal(StreamOf(attrs.seed, results), attrs.mean, attrs.scale, results[0]);
  return absl::OkStatus();
}

template <typename Attrs>
absl::Status Uniform(const Attrs& attrs, Results& results) {
  DrawUniform(StreamOf(attrs.seed, results), attrs.low, attrs.high, results[0]);
  return absl::OkStatus();
}

}  // namespace

absl::Status RandomNormal(const RandomNormalAttrs& attrs, Results& results) {
  return Normal(attrs, results);
}

absl::Status RandomUniform(const RandomUniformAttrs& attrs, Results& results) {
  return Uniform(attrs, results);
}

absl::Status RandomNormalLike(const Tensor& /*input*/, const RandomNormalLikeAttrs& attrs,
                              Results& results) {
  return Normal(attrs, results);
}

absl::Status RandomUniformLike(const Tensor& /*input*/, const RandomUniformLikeAttrs& attrs,
                               Results& results) {
  return Uniform(attrs, results);
}

absl::Status Multinomial(const Tensor& input, const MultinomialAttrs& attrs, Results& results) {
  return DrawClasses(StreamOf(attrs.seed, results), input, /*logarithms=*/true, results[0]);
}

}  // namespace opforge::onnx::kernels
