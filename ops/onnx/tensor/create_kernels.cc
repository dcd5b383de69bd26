// The kernels that make a tensor from a few numbers, or by the positions of its elements.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "onnx/tensor/create.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/math/progression.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {

absl::Status FixedTensor(const ConstantAttrs& attrs, Results& results) {
  if (attrs.value) return results.Set(0, *attrs.value);
  if (attrs.sparse_value) return results.Set(0, *attrs.sparse_value);
  const Tensor& result = results[0];
  const auto fill = [&](const void* numbers, DType dtype) {
    Convert(numbers, dtype, result.mutable_data(), result.dtype(), result.size());
    return absl::OkStatus();
  };
  if (attrs.value_float) return fill(&*attrs.value_float, DType::kFloat64);
  if (attrs.value_floats) return fill(attrs.value_floats->data(), DType::kFloat64);
  if (attrs.value_int) return fill(&*attrs.value_int, DType::kInt64);
  if (attrs.value_ints) return fill(attrs.value_ints->data(), DType::kInt64);
  std::vector<std::string_view> strings;
  if (attrs.value_string) strings = {*attrs.value_string};
  if (attrs.value_strings) strings.assign(attrs.value_strings->begin(), attrs.value_strings->end());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor text, Tensor::FromStrings(result.shape(), strings));
  return results.Set(0, text);
}

absl::Status ConstantOfShape(const Tensor& /*input*/, const ConstantOfShapeAttrs& attrs,
                             Results& results) {
  if (!attrs.value) return FillWithZeros(results[0]);
  FillWith(Element(*attrs.value, attrs.value->dtype()), results[0]);
  return absl::OkStatus();
}

absl::Status CountRange(const Tensor& start, const Tensor& /*limit*/, const Tensor& delta,
                        const RangeAttrs& /*attrs*/, Results& results) {
  return FillProgression(start, delta, results[0]);
}

absl::Status EyeLike(const Tensor& input, const EyeLikeAttrs& attrs, Results& results) {
  const Tensor& result = results[0];
  OPFORGE_RETURN_IF_ERROR(FillWithZeros(result));
  const int64_t rows = input.dim(0);
  const int64_t columns = input.dim(1);
  if (result.size() == 0 || attrs.k <= -rows || attrs.k >= columns) return absl::OkStatus();
  const int64_t row = std::max<int64_t>(-attrs.k, 0);
  const int64_t column = std::max<int64_t>(attrs.k, 0);
  constexpr bool kOne = true;
  CopyStrided({{.size = std::min(rows - row, columns - column), .src = 0, .dst = columns + 1}},
              Element(&kOne, DType::kBool, result.dtype()).data(),
              MutableAt(result, row * columns + column), ElementSize(result));
  return absl::OkStatus();
}

absl::Status Trilu(const Tensor& input, const Tensor* k, const TriluAttrs& attrs,
                   Results& results) {
  return KeepTriangle(input, k != nullptr ? ElementAs<double>(*k) : 0, attrs.upper, results[0]);
}

}  // namespace opforge::onnx::kernels
