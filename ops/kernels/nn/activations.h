// Activations that take several steps. Each is done in one pass over memory, where a body of
// simpler ops would make one for every step.
//
//   return Activate({Curve::kHardSigmoid, /*alpha=*/0.2, /*beta=*/0.5}, data, results[0]);

#ifndef OPFORGE_OPS_KERNELS_NN_ACTIVATIONS_H_
#define OPFORGE_OPS_KERNELS_NN_ACTIVATIONS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

enum class Curve : uint8_t {
  kHardSigmoid,  // alpha * x + beta, clipped to between 0 and 1
  kHardSwish,    // x times that
  kSoftsign,     // x / (1 + |x|)
  kShrink,       // x - beta above alpha, x + beta below -alpha, and else 0
  kElu,          // beta * (alpha * (exp(x) - 1) below 0, and else x)
  kGelu,         // x * (1 + erf(x / sqrt(2))) / 2
  kGeluByTanh,   // the same, with a tanh that approximates the erf
};

struct Activation {
  Curve curve;
  double alpha = 0;
  double beta = 0;
};

// Computes in the RealDType of `data`, and never fails.
absl::Status Activate(const Activation& activation, const Tensor& data, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_ACTIVATIONS_H_
