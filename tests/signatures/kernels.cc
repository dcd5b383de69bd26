#include <cstdint>

#include "lab/lab.decl.h"

namespace opforge::lab::kernels {

absl::Status Mix(const Tensor* first, const Tensor& main, const Tensor* last, const MixAttrs& attrs,
                 Results& results) {
  for (int64_t i = 0; i < main.size(); ++i) {
    float value = main.data<float>()[i];
    for (const Tensor* other : {first, last}) {
      if (other == nullptr) continue;
      const float operand = other->data<float>()[i % other->size()];
      value = attrs.mode == MixAttrs::Mode::kSum ? value + operand : value * operand;
    }
    results[0].mutable_data<float>()[i] = attrs.negate ? -value : value;
  }
  return absl::OkStatus();
}

absl::Status Same(const Tensor& x, Results& results) { return results.Share(0, x); }

absl::Status Pass(const Datum& x, Results& results) { return results.Set(0, x); }

}  // namespace opforge::lab::kernels
