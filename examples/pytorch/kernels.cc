// The kernel of logits.soft_cap. PyTorch, opforge and ONNX Runtime all run this one function.

#include <algorithm>
#include <cmath>

#include "logits/logits.decl.h"
#include "opforge/eval/kernel.h"

namespace opforge::logits::kernels {

absl::Status SoftCap(const Tensor& x, const CapAttrs& attrs, Results& results) {
  const auto limit = static_cast<float>(attrs.limit);
  std::transform(x.data<float>(), x.data<float>() + x.size(), results[0].mutable_data<float>(),
                 [limit](float score) { return limit * std::tanh(score / limit); });
  return absl::OkStatus();
}

}  // namespace opforge::logits::kernels
