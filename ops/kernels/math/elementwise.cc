#include "ops/kernels/math/elementwise.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/map.h"

namespace opforge::kernels {
namespace {

bool IsFloat(const Tensor& data) { return KindOf(data.dtype()) == DTypeKind::kFloat; }

template <typename T>
void MathLoop(const void* const* inputs, void* output, int64_t count, const void* function) {
  ApplyMath(*static_cast<const MathFunction*>(function), static_cast<const T*>(inputs[0]),
            static_cast<T*>(output), count);
}

void LookUpLoop(const void* const* inputs, void* output, int64_t count, const void* table) {
  const auto* in = static_cast<const uint16_t*>(inputs[0]);
  auto* __restrict out = static_cast<uint16_t*>(output);
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<const uint16_t*>(table)[in[i]];
}

void CastLoop(const void* const* inputs, void* output, int64_t count, const void* context) {
  const auto* dtypes = static_cast<const DType*>(context);
  Convert(inputs[0], dtypes[0], output, dtypes[1], count);
}

absl::Status MapBinaryAs(DType dtype, BinaryOp op, const Tensor& lhs, const Tensor& rhs,
                         const Tensor& result) {
  Map({{lhs, dtype}, {rhs, dtype}}, BinaryLoop(op, dtype), result);
  return absl::OkStatus();
}

}  // namespace

absl::Status MapUnary(UnaryOp op, const Tensor& data, const Tensor& result) {
  const bool is_test = op >= UnaryOp::kIsNan;
  if (is_test && !IsFloat(data)) {
    const bool answer = op == UnaryOp::kIsFinite;
    FillWith(Element(&answer, DType::kBool, result.dtype()), result);
    return absl::OkStatus();
  }
  // Only a float64 can be finite and yet infinite as a float32.
  const bool as_single = is_test && data.dtype() != DType::kFloat64;
  DType dtype = as_single ? DType::kFloat32 : ComputeDType(data.dtype());
  if (op <= UnaryOp::kNegative) dtype = data.dtype();
  Map({{data, dtype}}, UnaryLoop(op, dtype), result);
  return absl::OkStatus();
}

absl::Status MapMath(MathFunction function, const Tensor& data, const Tensor& result) {
  // There are so few float16 numbers that a large tensor is best served by a table of them all.
  constexpr DType kHalf = DType::kFloat16;
  constexpr int64_t kHalves = 1 << 16;
  if (data.size() >= 8 * kHalves && data.dtype() == kHalf && result.dtype() == kHalf) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor all, Tensor::Allocate({kHalves}, kHalf));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor table, Tensor::Allocate({kHalves}, kHalf));
    std::iota(all.mutable_data<uint16_t>(), all.mutable_data<uint16_t>() + kHalves, uint16_t{0});
    OPFORGE_RETURN_IF_ERROR(MapMath(function, all, table));
    Map({{data, kHalf}}, {.run = LookUpLoop, .output = kHalf, .context = table.data(), .cost = 4},
        result);
    return absl::OkStatus();
  }
  const DType dtype = IsFloat(data) ? ComputeDType(data.dtype()) : DType::kFloat64;
  const MapFunction loop = DispatchFloat(dtype, []<typename T>() { return &MathLoop<T>; });
  Map({{data, dtype}}, {.run = loop, .output = dtype, .context = &function, .cost = 4}, result);
  return absl::OkStatus();
}

absl::Status MapBinary(BinaryOp op, const Tensor& lhs, const Tensor& rhs, const Tensor& result) {
  return MapBinaryAs(ComputeDType(lhs.dtype()), op, lhs, rhs, result);
}

absl::Status MapPower(const Tensor& base, const Tensor& exponent, const Tensor& result) {
  const double single = exponent.size() == 1 ? ElementAs<double>(exponent) : NAN;
  DType dtype = ComputeDType(base.dtype());
  if (!IsFloat(base) && exponent.dtype() != dtype) {
    dtype = IsFloat(exponent) ? DType::kFloat64 : DType::kInt64;
  } else if (dtype == DType::kFloat32 && !IsFloat(exponent) && SizeOf(exponent.dtype()) > 2 &&
             static_cast<float>(single) != single) {
    // As a float32, a large odd exponent would be even.
    dtype = DType::kFloat64;
  }
  if (single == 2) return MapBinaryAs(dtype, BinaryOp::kMultiply, base, base, result);
  if (single == 3 && dtype == DType::kFloat32) return MapUnary(UnaryOp::kCube, base, result);
  return MapBinaryAs(dtype, BinaryOp::kPower, base, exponent, result);
}

absl::Status MapClip(const Tensor& data, const Element& low, const Element& high,
                     const Tensor& result) {
  const DType dtype = ComputeDType(data.dtype());
  std::byte bounds[2 * sizeof(double)];
  std::memcpy(bounds, low.data(), SizeOf(dtype));
  std::memcpy(bounds + SizeOf(dtype), high.data(), SizeOf(dtype));
  MapLoop loop = UnaryLoop(UnaryOp::kClip, dtype);
  loop.context = bounds;
  Map({{data, dtype}}, loop, result);
  return absl::OkStatus();
}

absl::Status MapWhere(const Tensor& condition, const Tensor& x, const Tensor& y,
                      const Tensor& result) {
  const DType dtype = x.dtype();
  Map({{condition, DType::kBool}, {x, dtype}, {y, dtype}}, UnaryLoop(UnaryOp::kWhere, dtype),
      result);
  return absl::OkStatus();
}

absl::Status MapCast(const Tensor& data, const Tensor& result) {
  const DType dtypes[] = {data.dtype(), result.dtype()};
  Map({{data, dtypes[0]}}, {CastLoop, dtypes[1], dtypes}, result);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
