#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/convert.h"
#include "ops/relay/adapter.h"
#include "relay/nn/loss.decl.h"

namespace opforge::relay::kernels {

absl::Status NllLoss(const Tensor& predictions, const Tensor& targets, const Tensor& weights,
                     const NLLLossAttrs& attrs, Results& results) {
  using enum NLLLossAttrs::Reduction;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor classes, ReadIndices(targets));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor factors, Stage(weights, DType::kFloat64));
  const AxisSplit split = SplitAt(predictions, predictions.rank() == 1 ? 0 : 1);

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
        const int64_t at =
            (i / split.inner * split.extent + target) * split.inner + i % split.inner;
        const double weight = factors.data<double>()[target];
        loss = -weight * ElementAs<double>(predictions, at);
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
