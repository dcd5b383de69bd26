// One layer of a recurrent network, in one direction or both. The tensors hold floats, in the
// shapes and the order of gates that ONNX gives them, and a rule has accepted them.

#ifndef OPFORGE_OPS_KERNELS_NN_RECURRENT_H_
#define OPFORGE_OPS_KERNELS_NN_RECURRENT_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

struct GateActivation {
  enum class Kind : uint8_t {
    kSigmoid,
    kTanh,
    kRelu,
    kSoftsign,
    kSoftplus,
    kLeakyRelu,
    kThresholdedRelu,
    kElu,
    kAffine,
    kScaledTanh,
    kHardSigmoid,
  };

  Kind kind;
  double alpha = 0;
  double beta = 0;
};

// Its number is how many activations it has.
enum class Cell : uint8_t { kSimple = 1, kGru = 2, kLstm = 3 };

struct Recurrence {
  Cell cell;
  const Tensor& input_weights;
  const Tensor& state_weights;
  // Each of these may be null.
  const Tensor* biases;
  const Tensor* lengths;
  const Tensor* first_state;
  const Tensor* first_memory = nullptr;
  const Tensor* peepholes = nullptr;
  // Those of the first direction, then those of the second.
  std::vector<GateActivation> activations = {};
  // Whether the first direction runs from the end. A second one always does.
  bool backward = false;
  bool batch_first = false;
  // The bound on what goes into a gate's activation.
  double clip = std::numeric_limits<double>::infinity();
  // Whether a GRU applies its reset gate after the product with the state, or else before it.
  bool reset_after_product = false;
  // Whether an LSTM forgets as much as it takes in.
  bool coupled_gates = false;
};

// Writes the state after each step, the last state and an LSTM's last memory. The last two may be
// null. All are zero beyond the length of a sequence, and for a sequence of length 0.
absl::Status RunRecurrence(const Tensor& data, const Recurrence& recurrence, const Tensor& states,
                           const Tensor& last_state, const Tensor& last_memory);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_RECURRENT_H_
