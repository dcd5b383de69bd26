// Attention whose memory is one matrix for each head, which every token updates in turn.
//
// Sequences are [batch, tokens, heads * size], and a state is [batch, heads, key size, value size].
// A tensor with fewer heads than another shares each of them among neighbours.

#ifndef OPFORGE_OPS_KERNELS_NN_LINEAR_ATTENTION_H_
#define OPFORGE_OPS_KERNELS_NN_LINEAR_ATTENTION_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

struct LinearAttentionInputs {
  const Tensor& query;
  const Tensor& key;
  const Tensor& value;
  // Each of these may be null.
  const Tensor* first_state;
  // The logarithm of the share of the state that stays, for each head or each row of its matrix.
  const Tensor* decay;
  // With these, a value is first reduced by what the state already gives for its key, and scaled.
  const Tensor* rates;
  double scale;
};

// Computes in float32. `states`, which may be null, gets the state after each token.
absl::Status AttendLinearly(const LinearAttentionInputs& inputs, const Tensor& output,
                            const Tensor& last_state, const Tensor& states);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_LINEAR_ATTENTION_H_
