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
#include "ops/kernels/support/matmul_tile.h"
#include "ops/kernels/support/vector_math.h"

namespace opforge::kernels {
namespace {

template <typename T>
T ActivateOne(const GateActivation& activation, T x) {
  using enum GateActivation::Kind;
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
void Activate(const GateActivation& activation, T* values, int64_t count) {
  if (activation.kind == GateActivation::Kind::kSigmoid) {
    ApplyMath(MathFunction::kSigmoid, values, values, count);
  } else if (activation.kind == GateActivation::Kind::kTanh) {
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
        products_(batch_ * width_),
        gates_(batch_ * width_),
        next_(batch_ * hidden_) {}

  absl::Status Run() {
    const int64_t steps = staged_.data.dim(0);
    const int64_t inputs = staged_.data.dim(2);
    // What the inputs give each gate, for all steps in one product.
    OPFORGE_ASSIGN_OR_RETURN(const Tensor given,
                             Tensor::Allocate({steps, batch_, width_}, DTypeOf<T>()));
    Project(staged_.data.data<T>(), steps * batch_, inputs,
            {staged_.input_weights.data<T>() + number_ * width_ * inputs, inputs, true}, Biases(),
            width_, given.mutable_data<T>());
    state_weights_ = {staged_.state_weights.data<T>() + number_ * width_ * hidden_, hidden_, true};
    Tensor turned;
    if (batch_ > 1 && steps > 2) {
      // Products of several rows are quicker this way round. The gap keeps the rows from competing
      // for one place in the cache.
      const int64_t stride = width_ + kMostVectorBytes / static_cast<int64_t>(sizeof(T));
      OPFORGE_ASSIGN_OR_RETURN(turned, Tensor::Allocate({hidden_, stride}, DTypeOf<T>()));
      CopyMatrix<T>({state_weights_.data, 1, hidden_}, hidden_, width_, turned.mutable_data<T>(),
                    stride);
      state_weights_ = {turned.data<T>(), stride};
    }
    given_.assign(batch_, given.data<T>());
    for (int64_t step = 0; step < steps; ++step) {
      ThrowIfCancelled();
      ForEachRunning(step, [&](int64_t n, int64_t time) {
        given_[n] = given.data<T>() + (time * batch_ + n) * width_;
      });
      const T* next = Advance(step);
      ForEachRunning(step, [&](int64_t n, int64_t time) {
        const int64_t row = (time * staged_.states.dim(1) + number_) * batch_ + n;
        std::copy_n(next + n * hidden_, hidden_, state_ + n * hidden_);
        std::copy_n(next + n * hidden_, hidden_, staged_.states.mutable_data<T>() + row * hidden_);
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
  void Project(const T* rows, int64_t num_rows, int64_t depth, MatrixView<T> weights,
               const T* biases, int64_t count, T* out) const {
    CopyMatrix<T>({biases, 0}, num_rows, count, out, width_);
    MatMul<T>({.m = num_rows,
               .n = count,
               .k = depth,
               .a = {rows, depth},
               .b = weights,
               .c = out,
               .c_stride = width_,
               .accumulate = true});
  }

  // Works out what `state` gives to `count` gates from the gate `first` on.
  void ProjectState(const T* state, int64_t first, int64_t count) {
    const int64_t start = first * hidden_;
    MatrixView<T> weights = state_weights_;
    weights.data += weights.transposed ? start * weights.stride : start;
    Project(state, batch_, hidden_, weights, Biases() + width_ + start, count * hidden_,
            &products_[start]);
  }

  // Adds up the shares of one gate, and activates it. Like the state, it then has a dense row for
  // each sequence, so that every step is one loop over the batch.
  T* OpenGate(int64_t gate, const GateActivation& activation) {
    T* values = &gates_[gate * batch_ * hidden_];
    for (int64_t n = 0; n < batch_; ++n) {
      const T* given = given_[n] + gate * hidden_;
      const T* products = &products_[n * width_ + gate * hidden_];
      T* row = values + n * hidden_;
      if (staged_.peepholes && gate < 3) {
        const T* weights = staged_.peepholes.data<T>() + (number_ * 3 + gate) * hidden_;
        const T* memory = memory_ + n * hidden_;
        for (int64_t i = 0; i < hidden_; ++i) row[i] = given[i] + weights[i] * memory[i];
        given = row;
      }
#pragma omp simd
      for (int64_t i = 0; i < hidden_; ++i) row[i] = given[i] + products[i];
    }
    const auto clip = static_cast<T>(recurrence_.clip);
    if (std::isfinite(clip)) {
      for (T& value : std::span(values, batch_ * hidden_)) value = std::clamp(value, -clip, clip);
    }
    Activate(activation, values, batch_ * hidden_);
    return values;
  }

  // Returns the next state of all sequences, even of those that have ended.
  const T* Advance(int64_t step) {
    if (recurrence_.cell == Cell::kGru) return AdvanceGru();
    ProjectState(state_, 0, width_ / hidden_);
    return recurrence_.cell == Cell::kLstm ? AdvanceLstm(step) : OpenGate(0, activations_[0]);
  }

  // The gates are update, reset and candidate.
  const T* AdvanceGru() {
    const bool after = recurrence_.reset_after_product;
    ProjectState(state_, 0, after ? 3 : 2);
    const T* reset = OpenGate(1, activations_[0]);
    for (int64_t n = 0; n < batch_; ++n) {
      T* out = after ? &products_[n * width_ + 2 * hidden_] : &next_[n * hidden_];
      const T* in = after ? out : state_ + n * hidden_;
      for (int64_t i = 0; i < hidden_; ++i) out[i] = reset[n * hidden_ + i] * in[i];
    }
    if (!after) ProjectState(next_.data(), 2, 1);
    const T* update = OpenGate(0, activations_[0]);
    const T* candidate = OpenGate(2, activations_[1]);
    for (int64_t i = 0; i < batch_ * hidden_; ++i) {
      next_[i] = (1 - update[i]) * candidate[i] + update[i] * state_[i];
    }
    return next_.data();
  }

  // The gates are input, output, forget and candidate.
  const T* AdvanceLstm(int64_t step) {
    const int64_t size = batch_ * hidden_;
    const T* input = OpenGate(0, activations_[0]);
    T* forget = OpenGate(2, activations_[0]);
    if (recurrence_.coupled_gates) {
      std::transform(input, input + size, forget, [](T x) { return 1 - x; });
    }
    const T* candidate = OpenGate(3, activations_[1]);
    for (int64_t i = 0; i < size; ++i) next_[i] = forget[i] * memory_[i] + input[i] * candidate[i];
    ForEachRunning(step, [&](int64_t n, int64_t /*time*/) {
      std::copy_n(&next_[n * hidden_], hidden_, memory_ + n * hidden_);
    });
    const T* output = OpenGate(1, activations_[0]);
    std::copy_n(memory_, size, next_.data());
    Activate(activations_[2], next_.data(), size);
    for (int64_t i = 0; i < size; ++i) next_[i] *= output[i];
    return next_.data();
  }

  const Recurrence& recurrence_;
  const Staged& staged_;
  int64_t number_;
  int64_t batch_;
  int64_t hidden_;
  // Of all gates together.
  int64_t width_;
  const GateActivation* activations_;
  MatrixView<T> state_weights_ = {};
  T* state_;
  T* memory_;
  // For each sequence, what the input and what the state give to each gate.
  std::vector<const T*> given_;
  std::vector<T> products_;
  std::vector<T> gates_;
  std::vector<T> next_;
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
