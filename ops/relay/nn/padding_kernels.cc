#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/movement/remap.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/nn/padding.decl.h"

namespace opforge::relay::kernels {
namespace {

absl::Status PadBy(const Tensor& data, absl::FunctionRef<int64_t(int)> before, Outside outside,
                   const Tensor& fill, const Tensor& result) {
  const auto source = [&](int axis, int64_t index) {
    return SourceOf(absl::int128{index} - before(axis), data.dim(axis), outside);
  };
  return Remap(data, source, fill, result);
}

absl::Status PadWithMode(const Tensor& data, absl::FunctionRef<int64_t(int)> before,
                         const Tensor& pad_value, PadAttrs::PadMode mode, const Tensor& result) {
  Outside outside = Outside::kConstant;
  if (mode == PadAttrs::PadMode::kEdge) outside = Outside::kEdge;
  if (mode == PadAttrs::PadMode::kReflect) outside = Outside::kReflect;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor fill, Stage(pad_value, data.dtype()));
  return PadBy(data, before, outside, fill, result);
}

}  // namespace

absl::Status Pad(const Tensor& data, const Tensor& pad_value, const PadAttrs& attrs,
                 Results& results) {
  const auto before = [&](int axis) { return attrs.pad_width[axis][0]; };
  return PadWithMode(data, before, pad_value, attrs.pad_mode, results[0]);
}

absl::Status DynPad(const Tensor& data, const Tensor& pad_width, const Tensor& pad_value,
                    const PadAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor widths, Stage(pad_width, DType::kInt64));
  const auto before = [&](int64_t axis) { return widths.data<int64_t>()[2 * axis]; };
  return PadWithMode(data, before, pad_value, attrs.pad_mode, results[0]);
}

absl::Status MirrorPad(const Tensor& data, const MirrorPadAttrs& attrs, Results& results) {
  const auto before = [&](int axis) { return attrs.pad_width[axis][0]; };
  const bool reflect = attrs.mode == MirrorPadAttrs::Mode::kREFLECT;
  return PadBy(data, before, reflect ? Outside::kReflect : Outside::kSymmetric, {}, results[0]);
}

absl::Status Dilate(const Tensor& data, const DilateAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor fill, ScalarOf(attrs.dilation_value, data.dtype()));
  const auto source = [&](int axis, int64_t index) {
    return index % attrs.strides[axis] == 0 ? index / attrs.strides[axis] : kFill;
  };
  return Remap(data, source, fill, results[0]);
}

}  // namespace opforge::relay::kernels
