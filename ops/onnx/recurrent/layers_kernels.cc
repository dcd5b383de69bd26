#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "onnx/recurrent/layers.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/recurrent.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

struct NamedActivation {
  std::string_view name;
  // With the defaults of its parameters.
  GateActivation activation;
  // How many of alpha and beta it has.
  int parameters = 0;
};

using enum GateActivation::Kind;

constexpr NamedActivation kActivations[] = {
    {"Sigmoid", {kSigmoid}},
    {"Tanh", {kTanh}},
    {"Relu", {kRelu}},
    {"Softsign", {kSoftsign}},
    {"Softplus", {kSoftplus}},
    {"LeakyRelu", {kLeakyRelu, 0.01}, 1},
    {"ThresholdedRelu", {kThresholdedRelu, 1}, 1},
    {"Elu", {kElu, 1}, 1},
    {"Affine", {kAffine, 1, 0}, 2},
    {"ScaledTanh", {kScaledTanh, 1, 1}, 2},
    {"HardSigmoid", {kHardSigmoid, 0.2, 0.5}, 2},
};

// Sets `parameter` to the next of `values`, if there is one.
void TakeNext(const std::optional<std::vector<double>>& values, size_t& taken, double& parameter) {
  if (values && taken < values->size()) parameter = (*values)[taken++];
}

template <typename Attrs>
std::vector<GateActivation> ActivationsOf(const Attrs& attrs, Cell cell) {
  const std::optional<std::vector<std::string>> names = attrs.activations;
  std::vector<GateActivation> activations;
  if (!names || names->empty()) {
    activations.assign(2 * static_cast<size_t>(cell), {kTanh});
    if (cell != Cell::kSimple) activations[0] = activations[static_cast<size_t>(cell)] = {kSigmoid};
    return activations;
  }
  size_t alphas = 0;
  size_t betas = 0;
  for (const std::string& name : *names) {
    const NamedActivation& found = *std::ranges::find_if(
        kActivations,
        [&](const NamedActivation& one) { return absl::EqualsIgnoreCase(one.name, name); });
    GateActivation& activation = activations.emplace_back(found.activation);
    if (found.parameters >= 1) TakeNext(attrs.activation_alpha, alphas, activation.alpha);
    if (found.parameters >= 2) TakeNext(attrs.activation_beta, betas, activation.beta);
  }
  return activations;
}

template <typename Attrs>
absl::Status RunLayer(const Tensor& x, Recurrence recurrence, const Attrs& attrs,
                      const Results& results) {
  recurrence.activations = ActivationsOf(attrs, recurrence.cell);
  recurrence.backward = attrs.direction == Attrs::Direction::kReverse;
  recurrence.batch_first = attrs.layout;
  if (attrs.clip) recurrence.clip = *attrs.clip;
  return RunRecurrence(x, recurrence, results[0], results.has(1) ? results[1] : Tensor(),
                       results.has(2) ? results[2] : Tensor());
}

}  // namespace

absl::Status Rnn(const Tensor& x, const Tensor& w, const Tensor& r, const Tensor* b,
                 const Tensor* sequence_lens, const Tensor* initial_h, const RNNAttrs& attrs,
                 Results& results) {
  return RunLayer(x, {Cell::kSimple, w, r, b, sequence_lens, initial_h}, attrs, results);
}

absl::Status Gru(const Tensor& x, const Tensor& w, const Tensor& r, const Tensor* b,
                 const Tensor* sequence_lens, const Tensor* initial_h, const GRUAttrs& attrs,
                 Results& results) {
  Recurrence recurrence = {Cell::kGru, w, r, b, sequence_lens, initial_h};
  recurrence.reset_after_product = attrs.linear_before_reset;
  return RunLayer(x, recurrence, attrs, results);
}

absl::Status Lstm(const Tensor& x, const Tensor& w, const Tensor& r, const Tensor* b,
                  const Tensor* sequence_lens, const Tensor* initial_h, const Tensor* initial_c,
                  const Tensor* p, const LSTMAttrs& attrs, Results& results) {
  Recurrence recurrence = {Cell::kLstm, w, r, b, sequence_lens, initial_h, initial_c, p};
  recurrence.coupled_gates = attrs.input_forget;
  return RunLayer(x, recurrence, attrs, results);
}

}  // namespace opforge::onnx::kernels
