#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/relay/adapter.h"
#include "relay/nn/loss.decl.h"

namespace opforge::relay::kernels {

absl::Status NllLoss(const Tensor& predictions, const Tensor& targets, const Tensor& weights,
                     const NLLLossAttrs& attrs, Results& results) {
  using enum NLLLossAttrs::Reduction;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor classes, ReadIndices(targets));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor factors, Stage(weights, DType::kFloat64));
  const AxisSplit split = SplitAt(predictions, predictions.rank() == 1 ? 0 : 1);

  // The predictions are picked in a loop of their own, in which many reads wait for memory at once.
  OPFORGE_ASSIGN_OR_RETURN(const Tensor picked,
                           Tensor::Allocate({classes.size()}, predictions.dtype()));
  DispatchElement(picked.dtype(), [&]<typename T>() {
    const T* in = predictions.data<T>();
    T* out = picked.mutable_data<T>();
    const int64_t* target = classes.data<int64_t>();
    for (int64_t row = 0; row < classes.size(); row += split.inner) {
      for (int64_t i = 0; i < split.inner; ++i, ++target) {
        const bool exists = *target >= 0 && *target < split.extent;
        *out++ = exists ? in[row * split.extent + *target * split.inner + i] : T{};
      }
    }
  });
  OPFORGE_ASSIGN_OR_RETURN(const Tensor chosen, Stage(picked, DType::kFloat64));

  return Produce(results[0], DType::kFloat64, {}, [&](const Tensor& result) {
    double* out = result.mutable_data<double>();
    double total = 0;
    double total_weight = 0;
    for (int64_t i = 0; i < classes.size(); ++i) {
      const int64_t target = classes.data<int64_t>()[i];
      double loss = 0;
      if (target != attrs.ignore_index) {
        if (target < 0 || target >= factors.size()) {
          return ValueError("targets holds ", target, ", but a class is at least 0 and below ",
                            factors.size());
        }
        const double weight = factors.data<double>()[target];
        loss = -weight * chosen.data<double>()[i];
        total_weight += weight;
      }
      total += loss;
      if (attrs.reduction == kNone) out[i] = loss;
    }
    if (attrs.reduction != kNone) *out = attrs.reduction == kSum ? total : total / total_weight;
    return absl::OkStatus();
  });
}

}  // namespace opforge::relay::kernels
