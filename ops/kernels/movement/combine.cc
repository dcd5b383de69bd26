#include "ops/kernels/movement/combine.h"

#include <cstdint>
#include <type_traits>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/indexed.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

struct Midpoint {
  template <typename T>
  T operator()(T a, T b) const {
    using Sum = std::conditional_t<std::is_integral_v<T>, __int128, double>;
    return static_cast<T>((static_cast<Sum>(a) + static_cast<Sum>(b)) / 2);
  }
};

template <typename T, typename Combine>
absl::Status CombineWith(const Addressing& addressing, const T* updates, T* dst, Combine combine) {
  const int64_t run = addressing.run;
  return ForEachAddress(addressing, [=](int64_t first, int64_t count, const int64_t* offsets) {
    const T* __restrict from = updates + first * run;
    if (run == 1) {
      for (int64_t i = 0; i < count; ++i) dst[offsets[i]] = combine(dst[offsets[i]], from[i]);
      return;
    }
    for (int64_t i = 0; i < count; ++i, from += run) {
      T* __restrict to = dst + offsets[i];
      for (int64_t j = 0; j < run; ++j) to[j] = combine(to[j], from[j]);
    }
  });
}

}  // namespace

absl::Status CombineRuns(const Addressing& addressing, Combiner combiner, const Tensor& updates,
                         const Tensor& dst) {
  if (dst.dtype() == DType::kBool && combiner == Combiner::kAdd) combiner = Combiner::kMax;
  // A narrow float is rounded once, after all its updates.
  const DType dtype = ComputeDType(dst.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor source, CastTensor(updates, dtype));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor target, CastTensor(dst, dtype));
  OPFORGE_RETURN_IF_ERROR(DispatchNumber(dtype, [&]<typename T>() {
    const auto with = [&](auto combine) {
      return CombineWith(addressing, source.data<T>(), target.mutable_data<T>(), combine);
    };
    if (combiner == Combiner::kAdd) return with(Plus{});
    if (combiner == Combiner::kMultiply) return with(Times{});
    if (combiner == Combiner::kMean) return with(Midpoint{});
    return combiner == Combiner::kMin ? with(Smaller{}) : with(Larger{});
  }));
  CastInto(target, dst);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
