#include "ops/kernels/math/scan.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/math/scan.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

// Neighbouring lines that advance together, with their totals in the first-level cache.
constexpr int64_t kStrip = 2048;

template <typename Op, typename T>
void ScanStrip(const void* source, void* target, int64_t length, int64_t stride, int64_t width,
               bool exclusive) {
  using Sum = Total<Op, T>;
  const T* in = static_cast<const T*>(source);
  T* out = static_cast<T*>(target);
  if (exclusive) {
    std::fill_n(out, width, Op::template kIdentity<T>);
    if (--length == 0) return;
    out += stride;
  }
  if (stride == 1) {
    Sum total = Op::template kIdentity<Sum>;
    for (int64_t i = 0; i < length; ++i) {
      total = Op()(total, static_cast<Sum>(in[i]));
      out[i] = static_cast<T>(total);
    }
    return;
  }
  Sum totals[kStrip];
  std::fill_n(totals, width, Op::template kIdentity<Sum>);
  for (int64_t i = 0; i < length; ++i) {
#pragma GCC ivdep
    for (int64_t j = 0; j < width; ++j) {
      totals[j] = Op()(totals[j], static_cast<Sum>(in[i * stride + j]));
      out[i * stride + j] = static_cast<T>(totals[j]);
    }
  }
}

auto ChooseScan(Reduction reduction, DType dtype) {
  if (reduction == Reduction::kProd) {
    return DispatchWrapping(dtype, []<typename T>() { return &ScanStrip<Times, T>; });
  }
  if (dtype == DType::kBool) return &ScanStrip<Larger, uint8_t>;
  return DispatchWrapping(dtype, []<typename T>() { return &ScanStrip<Plus, T>; });
}

void ScanLines(Reduction reduction, const AxisSplit& lines, const Tensor& in, bool exclusive,
               const Tensor& out) {
  const auto scan = ChooseScan(reduction, in.dtype());
  const int64_t strips = CeilDiv(lines.inner, kStrip);
  const int64_t width = CeilDiv(lines.inner, strips);
  ParallelFor(lines.outer * strips, GrainFor(lines.extent * width),
              [&](int64_t begin, int64_t end) {
                for (int64_t task = begin; task < end; ++task) {
                  const int64_t column = task % strips * width;
                  const int64_t start = task / strips * lines.extent * lines.inner + column;
                  scan(At(in, start), MutableAt(out, start), lines.extent, lines.inner,
                       std::min(width, lines.inner - column), exclusive);
                }
              });
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(ScanLines);

absl::Status Scan(Reduction reduction, const Tensor& data, std::optional<int64_t> axis,
                  bool exclusive, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const DType dtype = ComputeDType(result.dtype());
  OPFORGE_ASSIGN_OR_RETURN(Tensor in, CastTensor(data, result.dtype()));
  OPFORGE_ASSIGN_OR_RETURN(in, CastTensor(in, dtype));
  OPFORGE_ASSIGN_OR_RETURN(Tensor out, ScratchFor(result, dtype));
  HWY_DYNAMIC_DISPATCH(ScanLines)(reduction, SplitAt(result, axis.value_or(0)), in, exclusive, out);
  CastInto(out, result);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
#endif
