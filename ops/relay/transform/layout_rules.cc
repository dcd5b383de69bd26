// The type rule of auto_scheduler_layout_transform, which reads layouts as its kernel does.

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "absl/status/statusor.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/errors.h"
#include "opforge/core/type.h"
#include "ops/kernels/movement/relayout.h"
#include "ops/kernels/support/extents.h"
#include "ops/relay/adapter.h"
#include "relay/transform/layout.decl.h"

namespace opforge::relay::rules {

absl::StatusOr<Type> AutoSchedulerLayoutTransform(const TensorType& data,
                                                  const AutoSchedulerLayoutTransformAttrs& attrs) {
  OPFORGE_ASSIGN_OR_RETURN(const Digits from, ParseSizedDigits(attrs.src_layout));
  OPFORGE_ASSIGN_OR_RETURN(const Digits to, ParseSizedDigits(attrs.dst_layout));
  const auto fits = [](const Dim& size, const Digit& digit) {
    return dims::Equal(size, digit.size) != Truth::kFalse;
  };
  if (!std::ranges::equal(data.shape(), from, fits)) {
    return ValueError("src_layout '", attrs.src_layout, "' does not match data, which is ",
                      ToString(&data));
  }
  for (const Digits* side : {&from, &to}) {
    for (const Digit& digit : *side) {
      const int64_t before = LogicalSize(from, digit.name);
      const int64_t after = LogicalSize(to, digit.name);
      if (before == after) continue;
      return ValueError("axis ", digit.name, " has size ", before, " in src_layout, but ", after,
                        " in dst_layout");
    }
  }
  Extents shape;
  for (const Digit& digit : to) shape.push_back(digit.size);
  return TensorType::Make(shape, data.dtype());
}

}  // namespace opforge::relay::rules
