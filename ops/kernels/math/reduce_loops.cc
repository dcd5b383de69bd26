#include "ops/kernels/math/reduce_loops.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/math/reduce_loops.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

template <typename Op, typename T>
T Finish(Total<Op, T> total, double divisor) {
  if constexpr (kIsFloatSum<Op, T>) return static_cast<T>(total / divisor);
  return total;
}

template <typename Op, typename Sum, typename T>
HWY_INLINE void Accumulate(Sum* HWY_RESTRICT totals, const T* HWY_RESTRICT in, int64_t count) {
  // Unrolled in full, the loop would no longer be vectorised as a loop.
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) totals[i] = Op()(totals[i], static_cast<Sum>(in[i]));
}

// Folds the first `2 * kHalf` totals into the first.
template <typename Op, int64_t kHalf, typename Sum>
HWY_INLINE Sum Fold(Sum* totals) {
  Accumulate<Op>(totals, totals + kHalf, kHalf);
  if constexpr (kHalf > 1) return Fold<Op, kHalf / 2>(totals);
  return totals[0];
}

// A few vectors of separate totals hide the latency of the operator.
template <typename Op, typename T>
HWY_NOINLINE Total<Op, T> ReduceRow(const T* in, int64_t length) {
  using Sum = Total<Op, T>;
  constexpr int64_t kLanes = 4 * HWY_LANES(Sum);
  Sum total = Op::template kIdentity<Sum>;
  int64_t i = 0;
  if (length >= kLanes) {
    HWY_ALIGN Sum totals[kLanes];
    for (int64_t lane = 0; lane < kLanes; ++lane) totals[lane] = in[lane];
    for (i = kLanes; i + kLanes <= length; i += kLanes) Accumulate<Op>(totals, in + i, kLanes);
    Accumulate<Op>(totals, in + i, length - i);
    return Fold<Op, kLanes / 2>(totals);
  }
  for (; i < length; ++i) total = Op()(total, static_cast<Sum>(in[i]));
  return total;
}

// The totals of a sum stay in registers, and its last vector is masked, so short rows cost little.
template <typename Op, typename T>
  requires kIsFloatSum<Op, T>
HWY_INLINE Total<Op, T> ReduceRow(const T* in, int64_t length) {
  const hwy::HWY_NAMESPACE::ScalableTag<double> d;
  const hwy::HWY_NAMESPACE::Rebind<T, decltype(d)> stored;
  const auto lanes = static_cast<int64_t>(Lanes(d));
  const auto widen = [&](auto values) HWY_ATTR {
    if constexpr (std::is_same_v<T, double>) {
      return values;
    } else {
      return PromoteTo(d, values);
    }
  };
  const auto add = [&](auto& total, int64_t i)
                       HWY_ATTR { total = Add(total, widen(LoadU(stored, in + i))); };
  const int64_t whole = length - length % lanes;
  auto first = widen(LoadN(stored, in + whole, length - whole));
  auto second = Zero(d);
  auto third = Zero(d);
  auto fourth = Zero(d);
  int64_t i = 0;
  for (; i + 4 * lanes <= whole; i += 4 * lanes) {
    add(first, i);
    add(second, i + lanes);
    add(third, i + 2 * lanes);
    add(fourth, i + 3 * lanes);
  }
  for (; i < whole; i += lanes) add(second, i);
  return ReduceSum(d, Add(Add(first, second), Add(third, fourth)));
}

// The order does not matter to an extreme, so vectors may overlap and NaN is looked for apart.
template <typename Op, typename T>
  requires std::is_same_v<Op, Larger> || std::is_same_v<Op, Smaller>
HWY_NOINLINE Total<Op, T> ReduceRow(const T* in, int64_t length) {
  const hwy::HWY_NAMESPACE::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(Lanes(d));
  constexpr bool kLarger = std::is_same_v<Op, Larger>;
  auto has_nan = MaskFalse(d);
  const auto pick = [](auto a, auto b) HWY_ATTR { return kLarger ? Max(a, b) : Min(a, b); };
  const auto pick_of_data = [&](auto a, auto b) HWY_ATTR {
    if constexpr (std::is_floating_point_v<T>) has_nan = Or(has_nan, IsEitherNaN(a, b));
    return pick(a, b);
  };
  auto best = length < lanes ? LoadNOr(Set(d, Op::template kIdentity<T>), d, in, length)
                             : LoadU(d, in + length - lanes);
  best = pick_of_data(best, best);
  int64_t i = 0;
  for (; i + 4 * lanes <= length; i += 4 * lanes) {
    const auto front = pick_of_data(LoadU(d, in + i), LoadU(d, in + i + lanes));
    const auto back = pick_of_data(LoadU(d, in + i + 2 * lanes), LoadU(d, in + i + 3 * lanes));
    best = pick(best, pick(front, back));
  }
  for (; i + lanes < length; i += lanes) best = pick_of_data(best, LoadU(d, in + i));
  if (!AllFalse(d, has_nan)) return *std::find_if(in, in + length, IsNanValue<T>);
  return kLarger ? ReduceMax(d, best) : ReduceMin(d, best);
}

template <typename Op, typename T>
void ReduceAll(const ReduceBlock& block) {
  using Sum = Total<Op, T>;
  const T* in = static_cast<const T*>(block.in);
  T* out = static_cast<T*>(block.out);
  const auto [length, stride, width] = std::array{block.length, block.stride, block.width};
  const double divisor = block.divisor;
  for (int64_t o = 0; o < block.outer; ++o, in += length * stride, out += stride) {
    if (stride == 1) {
      *out = Finish<Op, T>(ReduceRow<Op>(in, length), divisor);
      continue;
    }
    HWY_ALIGN Sum totals[kMaxReduceWidth];
    std::fill_n(totals, width, Op::template kIdentity<Sum>);
    // Four rows at a time touch the totals less often. Each comes from its own quarter, so that
    // memory is read as four steady streams.
    const int64_t quarter = length / 4;
    const int64_t gap = quarter * stride;
    for (int64_t i = 0; i < quarter; ++i) {
      const T* rows = in + i * stride;
      for (int64_t j = 0; j < width; ++j) {
        const auto at = [&](int64_t row) { return static_cast<Sum>(rows[row * gap + j]); };
        totals[j] = Op()(totals[j], Op()(Op()(at(0), at(1)), Op()(at(2), at(3))));
      }
    }
    for (int64_t i = 4 * quarter; i < length; ++i) Accumulate<Op>(totals, in + i * stride, width);
    for (int64_t j = 0; j < width; ++j) out[j] = Finish<Op, T>(totals[j], divisor);
  }
}

// `all` and `any` stop at the first element that decides a row.
template <bool kDecisive>
void ReduceBools(const ReduceBlock& block) {
  const auto* in = static_cast<const uint8_t*>(block.in);
  if (block.stride != 1) {
    ReduceAll<std::conditional_t<kDecisive, Larger, Times>, uint8_t>(block);
    return;
  }
  for (int64_t o = 0; o < block.outer; ++o) {
    const bool found = std::memchr(in + o * block.length, kDecisive, block.length) != nullptr;
    static_cast<uint8_t*>(block.out)[o] = found == kDecisive;
  }
}

// Whether `value` takes the place of `best`, which came before it.
template <typename Op, typename T>
HWY_INLINE bool Replaces(T value, T best, bool last_of_ties) {
  const bool better = std::is_same_v<Op, Larger> ? value > best : value < best;
  const bool tied = (value == best) | IsNanValue(value);
  return better | (IsNanValue(value) & !IsNanValue(best)) | (last_of_ties & tied);
}

template <typename T>
HWY_NOINLINE int64_t Find(const T* in, int64_t length, T wanted, bool last) {
  const hwy::HWY_NAMESPACE::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(Lanes(d));
  int64_t position = 0;
  for (int64_t i = 0; i < length; i += lanes) {
    const int64_t used = std::min(lanes, length - i);
    const auto values = used == lanes ? LoadU(d, in + i) : LoadN(d, in + i, used);
    const auto matches =
        And(FirstN(d, used), Or(Eq(values, Set(d, wanted)), Not(Eq(values, values))));
    if (AllFalse(d, matches)) continue;
    if (!last) return i + FindKnownFirstTrue(d, matches);
    position = i + FindKnownLastTrue(d, matches);
  }
  return position;
}

// Finds the piece of the row that holds the extreme, and reads only that piece twice.
template <typename Op, typename T>
int64_t LocateInRow(const T* in, int64_t length, bool last_of_ties) {
  constexpr int64_t kPiece = 4096;
  T best = ReduceRow<Op>(in, std::min(kPiece, length));
  int64_t best_start = 0;
  for (int64_t start = kPiece; start < length; start += kPiece) {
    const T value = ReduceRow<Op>(in + start, std::min(kPiece, length - start));
    if (Replaces<Op>(value, best, last_of_ties)) {
      best = value;
      best_start = start;
    }
  }
  return best_start +
         Find(in + best_start, std::min(kPiece, length - best_start), best, last_of_ties);
}

template <typename Op, typename T>
void LocateAll(const ReduceBlock& block) {
  const T* HWY_RESTRICT in = static_cast<const T*>(block.in);
  int32_t* HWY_RESTRICT out = static_cast<int32_t*>(block.out);
  const auto [length, stride, width] = std::array{block.length, block.stride, block.width};
  const bool last_of_ties = block.last_of_ties;
  for (int64_t o = 0; o < block.outer; ++o, in += length * stride, out += stride) {
    if (stride == 1) {
      *out = static_cast<int32_t>(LocateInRow<Op>(in, length, last_of_ties));
      continue;
    }
    HWY_ALIGN T best[kMaxReduceWidth];
    std::copy_n(in, width, best);
    std::fill_n(out, width, 0);
    for (int64_t i = 1; i < length; ++i) {
      for (int64_t j = 0; j < width; ++j) {
        const T value = in[i * stride + j];
        const bool replaces = Replaces<Op>(value, best[j], last_of_ties);
        out[j] = replaces ? static_cast<int32_t>(i) : out[j];
        best[j] = Op()(best[j], value);
      }
    }
  }
}

ReduceLoop FindReduceLoop(Reduction reduction, DType dtype) {
  if (dtype == DType::kBool) {
    return reduction == Reduction::kSum || reduction == Reduction::kMax ? ReduceBools<true>
                                                                        : ReduceBools<false>;
  }
  switch (reduction) {
    case Reduction::kMax:
      return DispatchNumber(dtype, []<typename T>() { return &ReduceAll<Larger, T>; });
    case Reduction::kMin:
      return DispatchNumber(dtype, []<typename T>() { return &ReduceAll<Smaller, T>; });
    case Reduction::kProd:
      return DispatchWrapping(dtype, []<typename T>() { return &ReduceAll<Times, T>; });
    default:
      return DispatchWrapping(dtype, []<typename T>() { return &ReduceAll<Plus, T>; });
  }
}

ReduceLoop FindPositionLoop(Reduction reduction, DType dtype) {
  return DispatchNumber(dtype, [&]<typename T>() {
    return reduction == Reduction::kMax ? &LocateAll<Larger, T> : &LocateAll<Smaller, T>;
  });
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(FindReduceLoop);
HWY_EXPORT(FindPositionLoop);

ReduceLoop ChooseReduceLoop(Reduction reduction, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindReduceLoop)(reduction, dtype);
}

ReduceLoop ChoosePositionLoop(Reduction reduction, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindPositionLoop)(reduction, dtype);
}

}  // namespace opforge::kernels
#endif
