#include <cstdint>

#include "dsp/dsp.decl.h"
#include "opforge/eval/kernel.h"

namespace opforge::dsp::kernels {

absl::Status Decimate(const Tensor& samples, const DecimateAttrs& attrs, Results& results) {
  float* out = results[0].mutable_data<float>();
  for (int64_t i = 0; i < results[0].size(); ++i) out[i] = samples.data<float>()[i * attrs.factor];
  return absl::OkStatus();
}

}  // namespace opforge::dsp::kernels
