#include "ops/kernels/nn/recurrent.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/matmul.h"
#include "ops/kernels/support/vector_math.h"

namespace opforge::kernels {
namespace {

template <typename T>
T ActivateOne(const Activation& activation, T x) {
  using enum Activation::Kind;
  const auto alpha = static_cast<T>(activation.alpha);
  const auto beta = static_cast<T>(activation.beta);
  switch (activation.kind) {
      // clang-format off
    case kSoftsign: return x / (1 + std::abs(x));
    case kSoftplus: return std::max(x, T{0}) + std::log1p(std::exp(-std::abs(x)));
    case kLeakyRelu: return x < 0 ? alpha * x : x;
    case kThresholdedRelu: return x > alpha ? x : 0;
    case kElu: return x < 0 ? alpha * std::expm1(x) : x;
    case kAffine: return alpha * x + beta;
    case kScaledTanh: return alpha * std::tanh(beta * x);
    case kHardSigmoid: return std::clamp<T>(alpha * x + beta, 0, 1);
    default: return std::max(x, T{0});
      // clang-format on
  }
}

template <typename T>
void Activate(const Activation& activation, T* values, int64_t count) {
  if (activation.kind == Activation::Kind::kSigmoid) {
    ApplyMath(MathFunction::kSigmoid, values, values, count);
  } else if (activation.kind == Activation::Kind::kTanh) {
    ApplyMath(MathFunction::kTanh, values, values, count);
  } else {
    for (int64_t i = 0; i < count; ++i) values[i] = ActivateOne(activation, values[i]);
  }
}

// A recurrence's tensors, with time first and in one dtype. `state` and `memory` change as it runs.
struct Staged {
  Tensor data;
  Tensor input_weights;
  Tensor state_weights;
  Tensor biases;
  Tensor peepholes;
  Tensor lengths;
  Tensor state;
  Tensor memory;
  Tensor states;
};

template <typename T>
class Direction {
 public:
  Direction(const Recurrence& recurrence, const Staged& staged, int64_t number)
      : recurrence_(recurrence),
        staged_(staged),
        number_(number),
        batch_(staged.data.dim(1)),
        hidden_(staged.state_weights.dim(2)),
        width_(staged.state_weights.dim(1)),
        activations_(&recurrence.activations[number * static_cast<int>(recurrence.cell)]),
        state_(staged.state.mutable_data<T>() + number * batch_ * hidden_),
        memory_(staged.memory.mutable_data<T>() + number * batch_ * hidden_),
        gates_(batch_ * width_),
        products_(batch_ * width_),
        reset_state_(batch_ * hidden_) {}

  absl::Status Run() {
    const int64_t steps = staged_.data.dim(0);
    const int64_t inputs = staged_.data.dim(2);
    // What the inputs give each gate, for all steps in one product.
    OPFORGE_ASSIGN_OR_RETURN(const Tensor given,
                             Tensor::Allocate({steps, batch_, width_}, DTypeOf<T>()));
    Project(staged_.data.data<T>(), steps * batch_,
            {staged_.input_weights.data<T>() + number_ * width_ * inputs, inputs, true}, Biases(),
            width_, given.mutable_data<T>());
    for (int64_t step = 0; step < steps; ++step) {
      ThrowIfCancelled();
      ForEachRunning(step, [&](int64_t n, int64_t time) {
        std::copy_n(given.data<T>() + (time * batch_ + n) * width_, width_, &gates_[n * width_]);
      });
      Advance(step);
      ForEachRunning(step, [&](int64_t n, int64_t time) {
        const int64_t row = (time * staged_.states.dim(1) + number_) * batch_ + n;
        std::copy_n(state_ + n * hidden_, hidden_,
                    staged_.states.mutable_data<T>() + row * hidden_);
      });
    }
    for (int64_t n = 0; n < batch_; ++n) {
      if (staged_.lengths.data<int64_t>()[n] > 0) continue;
      std::fill_n(state_ + n * hidden_, hidden_, 0);
      std::fill_n(memory_ + n * hidden_, hidden_, 0);
    }
    return absl::OkStatus();
  }

 private:
  // Those of the input's product, followed by those of the state's.
  const T* Biases() const { return staged_.biases.data<T>() + number_ * 2 * width_; }

  // Calls `visit(sequence, time)` for each sequence that has a step of this number.
  template <typename Visit>
  void ForEachRunning(int64_t step, const Visit& visit) const {
    const bool backward = recurrence_.backward || number_ == 1;
    for (int64_t n = 0; n < batch_; ++n) {
      const int64_t length = staged_.lengths.data<int64_t>()[n];
      if (step < length) visit(n, backward ? length - 1 - step : step);
    }
  }

  // out = rows * weights + biases, in `count` columns of rows that are as wide as all gates.
  void Project(const T* rows, int64_t num_rows, MatrixView<T> weights, const T* biases,
               int64_t count, T* out) const {
    for (int64_t i = 0; i < num_rows; ++i) std::copy_n(biases, count, out + i * width_);
    MatMul<T>({.m = num_rows,
               .n = count,
               .k = weights.stride,
               .a = {rows, weights.stride},
               .b = weights,
               .c = out,
               .c_stride = width_,
               .accumulate = true});
  }

  // Works out what `state` gives to `count` gates from the gate `first` on.
  void ProjectState(const T* state, int64_t first, int64_t count) {
    const int64_t start = first * hidden_;
    Project(state, batch_,
            {staged_.state_weights.data<T>() + (number_ * width_ + start) * hidden_, hidden_, true},
            Biases() + width_ + start, count * hidden_, &products_[start]);
  }

  // Adds the state's share to one gate of sequence n, and activates it.
  T* OpenGate(int64_t n, int64_t gate, const Activation& activation) {
    T* values = &gates_[n * width_ + gate * hidden_];
    const T* products = &products_[n * width_ + gate * hidden_];
    const auto clip = static_cast<T>(recurrence_.clip);
    for (int64_t i = 0; i < hidden_; ++i)
      values[i] = std::clamp(values[i] + products[i], -clip, clip);
    Activate(activation, values, hidden_);
    return values;
  }

  void Advance(int64_t step) {
    if (recurrence_.cell == Cell::kGru) return AdvanceGru(step);
    ProjectState(state_, 0, width_ / hidden_);
    ForEachRunning(step, [&](int64_t n, int64_t /*time*/) {
      if (recurrence_.cell == Cell::kLstm) return AdvanceLstm(n);
      std::copy_n(OpenGate(n, 0, activations_[0]), hidden_, state_ + n * hidden_);
    });
  }

  // The gates are update, reset and candidate.
  void AdvanceGru(int64_t step) {
    const bool after = recurrence_.reset_after_product;
    ProjectState(state_, 0, after ? 3 : 2);
    ForEachRunning(step, [&](int64_t n, int64_t /*time*/) {
      const T* reset = OpenGate(n, 1, activations_[0]);
      T* out = after ? &products_[n * width_ + 2 * hidden_] : &reset_state_[n * hidden_];
      const T* in = after ? out : state_ + n * hidden_;
      for (int64_t i = 0; i < hidden_; ++i) out[i] = reset[i] * in[i];
    });
    if (!after) ProjectState(reset_state_.data(), 2, 1);
    ForEachRunning(step, [&](int64_t n, int64_t /*time*/) {
      const T* update = OpenGate(n, 0, activations_[0]);
      const T* candidate = OpenGate(n, 2, activations_[1]);
      T* state = state_ + n * hidden_;
      for (int64_t i = 0; i < hidden_; ++i)
        state[i] = (1 - update[i]) * candidate[i] + update[i] * state[i];
    });
  }

  // The gates are input, output, forget and candidate.
  void AdvanceLstm(int64_t n) {
    T* memory = memory_ + n * hidden_;
    const auto open = [&](int64_t gate) {
      if (staged_.peepholes) {
        const T* weights = staged_.peepholes.data<T>() + (number_ * 3 + gate) * hidden_;
        T* values = &gates_[n * width_ + gate * hidden_];
        for (int64_t i = 0; i < hidden_; ++i) values[i] += weights[i] * memory[i];
      }
      return OpenGate(n, gate, activations_[0]);
    };
    const T* input = open(0);
    T* forget = open(2);
    if (recurrence_.coupled_gates)
      std::transform(input, input + hidden_, forget, [](T x) { return 1 - x; });
    const T* candidate = OpenGate(n, 3, activations_[1]);
    for (int64_t i = 0; i < hidden_; ++i)
      memory[i] = forget[i] * memory[i] + input[i] * candidate[i];
    const T* output = open(1);
    T* state = state_ + n * hidden_;
    std::copy_n(memory, hidden_, state);
    Activate(activations_[2], state, hidden_);
    for (int64_t i = 0; i < hidden_; ++i) state[i] *= output[i];
  }

  const Recurrence& recurrence_;
  const Staged& staged_;
  int64_t number_;
  int64_t batch_;
  int64_t hidden_;
  // Of all gates together.
  int64_t width_;
  const Activation* activations_;
  T* state_;
  T* memory_;
  // For each sequence, what the input and what the state give to each gate.
  std::vector<T> gates_;
  std::vector<T> products_;
  std::vector<T> reset_state_;
};

// A copy of `given` that may be changed, or else zeros.
absl::StatusOr<Tensor> StartingState(const Tensor* given, std::span<const int64_t> shape,
                                     DType dtype, const LayoutOrder& order) {
  if (given != nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor staged, Stage(*given, dtype, order));
    return staged.Copy();
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor zeros, Tensor::Allocate(shape, dtype));
  OPFORGE_RETURN_IF_ERROR(FillWithZeros(zeros));
  return zeros;
}

}  // namespace

absl::Status RunRecurrence(const Tensor& data, const Recurrence& recurrence, const Tensor& states,
                           const Tensor& last_state, const Tensor& last_memory) {
  if (states.size() == 0) {
    for (const Tensor& last : {last_state, last_memory}) {
      if (last) OPFORGE_RETURN_IF_ERROR(FillWithZeros(last));
    }
    return absl::OkStatus();
  }
  const DType dtype = RealDType(data.dtype());
  // The axes are time, batch, direction and channel.
  const bool swap = recurrence.batch_first;
  const LayoutOrder state_order = {swap ? "NDC" : "DNC", "DNC"};
  Staged staged;
  OPFORGE_ASSIGN_OR_RETURN(staged.data, Stage(data, dtype, {swap ? "NTC" : "TNC", "TNC"}));
  OPFORGE_ASSIGN_OR_RETURN(staged.input_weights, Stage(recurrence.input_weights, dtype));
  OPFORGE_ASSIGN_OR_RETURN(staged.state_weights, Stage(recurrence.state_weights, dtype));
  OPFORGE_ASSIGN_OR_RETURN(staged.peepholes, StageIfGiven(recurrence.peepholes, dtype));
  const int64_t steps = staged.data.dim(0);
  const int64_t shape[] = {staged.state_weights.dim(0), staged.data.dim(1),
                           staged.state_weights.dim(2)};
  OPFORGE_ASSIGN_OR_RETURN(
      staged.biases,
      StageOrFill(recurrence.biases, dtype, shape[0] * 2 * staged.state_weights.dim(1), 0));
  OPFORGE_ASSIGN_OR_RETURN(staged.lengths, StageOrFill(recurrence.lengths, DType::kInt64, shape[1],
                                                       static_cast<double>(steps)));
  OPFORGE_RETURN_IF_ERROR(ReadIndicesBelow("sequence_lens", staged.lengths, steps + 1).status());
  OPFORGE_ASSIGN_OR_RETURN(staged.state,
                           StartingState(recurrence.first_state, shape, dtype, state_order));
  OPFORGE_ASSIGN_OR_RETURN(staged.memory,
                           StartingState(recurrence.first_memory, shape, dtype, state_order));
  OPFORGE_RETURN_IF_ERROR(
      Produce(states, dtype, {swap ? "NTDC" : "TDNC", "TDNC"}, [&](const Tensor& out) {
        staged.states = out;
        absl::Status status = FillWithZeros(out);
        for (int64_t number = 0; number < shape[0] && status.ok(); ++number) {
          status = DispatchFloat(
              dtype, [&]<typename T>() { return Direction<T>(recurrence, staged, number).Run(); });
        }
        return status;
      }));
  const auto finish = [&](const Tensor& from, const Tensor& to) {
    return !to ? absl::OkStatus() : Produce(to, dtype, state_order, [&](const Tensor& out) {
      CopyElements(from, out);
      return absl::OkStatus();
    });
  };
  OPFORGE_RETURN_IF_ERROR(finish(staged.state, last_state));
  return finish(staged.memory, last_memory);
}

}  // namespace opforge::kernels
