#include "ops/kernels/nn/linear_attention.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {
namespace {

// Takes one head of one sequence through all tokens. The tensors are float32, apart from `states`.
void RunHead(const LinearAttentionInputs& inputs, int64_t sequence, int64_t head,
             const Tensor& output, const Tensor& last_state, const Tensor& states) {
  const int64_t tokens = output.dim(1);
  const int64_t heads = last_state.dim(1);
  const int64_t rows = last_state.dim(2);
  const int64_t columns = last_state.dim(3);
  const int64_t readers = output.dim(2) / columns / heads;
  float* state = last_state.mutable_data<float>() + (sequence * heads + head) * rows * columns;
  std::vector<float> change(columns);
  // out = vectors * state.
  const auto read = [&](const float* vectors, int64_t count, float* out) {
    MatMul<float>({.m = count,
                   .n = columns,
                   .k = rows,
                   .a = {vectors, rows},
                   .b = {state, columns},
                   .c = out,
                   .c_stride = columns});
  };
  for (int64_t token = sequence * tokens; token < (sequence + 1) * tokens; ++token) {
    ThrowIfCancelled();
    // This head's part of a token, if the tensor's heads have `size` elements.
    const auto part = [&](const Tensor& tensor, int64_t size) {
      return tensor.data<float>() + token * tensor.dim(2) +
             head * (tensor.dim(2) / size) / heads * size;
    };
    if (inputs.decay != nullptr) {
      const bool by_row = inputs.decay->dim(2) != heads;
      const float* decay = part(*inputs.decay, by_row ? rows : 1);
      for (int64_t i = 0; i < rows; ++i) {
        const float share = std::exp(decay[by_row ? i : 0]);
        for (int64_t j = 0; j < columns; ++j) state[i * columns + j] *= share;
      }
    }
    const float* key = part(inputs.key, rows);
    const float* value = part(inputs.value, columns);
    if (inputs.rates != nullptr) {
      const float rate = *part(*inputs.rates, 1);
      read(key, 1, change.data());
      for (int64_t j = 0; j < columns; ++j) change[j] = rate * (value[j] - change[j]);
      value = change.data();
    }
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) state[i * columns + j] += key[i] * value[j];
    }
    float* out = output.mutable_data<float>() + (token * heads + head) * readers * columns;
    read(part(inputs.query, rows), readers, out);
    for (int64_t j = 0; j < readers * columns; ++j) out[j] *= static_cast<float>(inputs.scale);
    if (states) {
      Convert(state, DType::kFloat32, MutableAt(states, (token * heads + head) * rows * columns),
              states.dtype(), rows * columns);
    }
  }
}

}  // namespace

absl::Status AttendLinearly(const LinearAttentionInputs& inputs, const Tensor& output,
                            const Tensor& last_state, const Tensor& states) {
  constexpr DType kFloat = DType::kFloat32;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor query, Stage(inputs.query, kFloat));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor key, Stage(inputs.key, kFloat));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor value, Stage(inputs.value, kFloat));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor decay, StageIfGiven(inputs.decay, kFloat));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor rates, StageIfGiven(inputs.rates, kFloat));
  const LinearAttentionInputs staged = {
      query, key, value, nullptr, decay ? &decay : nullptr, rates ? &rates : nullptr, inputs.scale};
  return Produce(last_state, kFloat, {}, [&](const Tensor& state) {
    if (inputs.first_state != nullptr) {
      CastInto(*inputs.first_state, state);
    } else {
      OPFORGE_RETURN_IF_ERROR(FillWithZeros(state));
    }
    return Produce(output, kFloat, {}, [&](const Tensor& out) {
      const int64_t heads = state.dim(1);
      const int64_t work = out.dim(1) * state.dim(2) * state.dim(3);
      ParallelFor(state.dim(0) * heads, GrainFor(work), [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i)
          RunHead(staged, i / heads, i % heads, out, state, states);
      });
      return absl::OkStatus();
    });
  });
}

}  // namespace opforge::kernels
