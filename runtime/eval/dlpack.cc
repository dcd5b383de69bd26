#include "opforge/eval/dlpack.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/core/limits.h"
#include "opforge/eval/parallel.h"

namespace opforge {
namespace {

DLDataTypeCode CodeOf(DType dtype) {
  constexpr std::pair<DType, DLDataTypeCode> kOwnCodes[] = {
      {DType::kBFloat16, kDLBfloat},
      {DType::kFloat8E4M3Fn, kDLFloat8_e4m3fn},
      {DType::kFloat8E5M2, kDLFloat8_e5m2},
      {DType::kFloat8E4M3Fnuz, kDLFloat8_e4m3fnuz},
      {DType::kFloat8E5M2Fnuz, kDLFloat8_e5m2fnuz},
      {DType::kFloat8E8M0Fnu, kDLFloat8_e8m0fnu},
      {DType::kFloat6E2M3Fn, kDLFloat6_e2m3fn},
      {DType::kFloat6E3M2Fn, kDLFloat6_e3m2fn},
      {DType::kFloat4E2M1Fn, kDLFloat4_e2m1fn},
  };
  for (const auto& [owner, code] : kOwnCodes) {
    if (owner == dtype) return code;
  }
  constexpr DLDataTypeCode kByKind[] = {kDLBool,  kDLInt,     kDLUInt,
                                        kDLFloat, kDLComplex, kDLOpaqueHandle};
  return kByKind[static_cast<int>(KindOf(dtype))];
}

bool IsRowMajor(const DLTensor& source) {
  if (source.strides == nullptr) return true;
  int64_t expected = 1;
  for (int axis = source.ndim; axis-- > 0; expected *= source.shape[axis]) {
    if (source.shape[axis] != 1 && source.strides[axis] != expected) return false;
  }
  return true;
}

template <int kSize>
void CopyRow(const char* from, int64_t step, int64_t count, char* to) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * kSize, from + i * step, kSize);
}

// Requires strides, and a tensor that is neither empty nor a scalar.
void Gather(const DLTensor& source, int axis, const char* from, int size, char*& to) {
  const int64_t count = source.shape[axis];
  const int64_t step = count > 1 ? source.strides[axis] * size : size;
  if (axis + 1 < source.ndim) {
    for (int64_t i = 0; i < count; ++i) Gather(source, axis + 1, from + i * step, size, to);
    return;
  }
  if (step == size) {
    std::memcpy(to, from, count * size);
  } else {
    constexpr std::array kByLogSize = {CopyRow<1>, CopyRow<2>, CopyRow<4>, CopyRow<8>, CopyRow<16>};
    kByLogSize[std::countr_zero<unsigned>(size)](from, step, count, to);
  }
  to += count * size;
}

using Words2 [[gnu::vector_size(16)]] = uint64_t;
using Words4 [[gnu::vector_size(32)]] = uint64_t;

// The bitwise or of the bytes, taken eight at a time.
template <typename Vector>
[[gnu::always_inline]] inline uint64_t BitsInAny(const char* bytes, size_t count) {
  constexpr size_t kVectorBytes = sizeof(Vector);
  Vector seen = {};
  size_t i = 0;
  for (Vector a, b; i + 2 * kVectorBytes <= count; i += 2 * kVectorBytes) {
    std::memcpy(&a, bytes + i, kVectorBytes);
    std::memcpy(&b, bytes + i + kVectorBytes, kVectorBytes);
    seen |= a | b;
  }
  uint64_t bits = 0;
  for (size_t lane = 0; lane < kVectorBytes / sizeof(bits); ++lane) bits |= seen[lane];
  for (; i < count; ++i) bits |= static_cast<uint8_t>(bytes[i]);
  return bits;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] uint64_t BitsInAnyWithAvx2(const char* bytes, size_t count) {
  return BitsInAny<Words4>(bytes, count);
}
#endif

uint64_t BitsInAnyOnThisCpu(const char* bytes, size_t count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return BitsInAnyWithAvx2(bytes, count);
#endif
  return BitsInAny<Words2>(bytes, count);
}

// NumPy can hold other bytes in a bool array, and counts them as true.
absl::StatusOr<bool> HasOddBools(const char* bytes, int64_t count) {
  constexpr uint64_t kHighBits = 0xFEFE'FEFE'FEFE'FEFE;
  constexpr int64_t kGrain = 1 << 19;
  std::atomic<bool> found = false;
  try {
    ParallelFor(count, kGrain, [&](int64_t begin, int64_t end) {
      if ((BitsInAnyOnThisCpu(bytes + begin, end - begin) & kHighBits) != 0) found = true;
    });
  } catch (const Cancellation& cancellation) {
    return cancellation.status();
  }
  return found.load();
}

template <typename Managed>
void DeleteManaged(void* context) {
  auto* managed = static_cast<Managed*>(context);
  if (managed->deleter != nullptr) managed->deleter(managed);
}

template <typename Managed>
absl::StatusOr<Tensor> Import(Managed* source, bool is_padded) {
  if (const int bits = source->dl_tensor.dtype.bits; bits < 8 && !is_padded) {
    DeleteManaged<Managed>(source);
    return ValueError("elements of ", bits, " bits must each have a byte, but these are packed");
  }
  return FromDLPack(source->dl_tensor, DeleteManaged<Managed>, source);
}

template <typename Managed>
Managed* Export(Tensor&& tensor) {
  struct Holder {
    Managed managed = {};
    Tensor tensor;
    std::vector<int64_t> strides;
  };
  auto* holder = new Holder;
  holder->tensor = std::move(tensor);
  const Tensor& held = holder->tensor;
  // DLPack 1.2 and later want strides, even for a dense tensor.
  holder->strides.assign(held.rank() + 1, 1);
  for (int axis = held.rank() - 1; axis > 0; --axis) {
    holder->strides[axis - 1] = holder->strides[axis] * std::max<int64_t>(held.dim(axis), 1);
  }
  holder->managed.dl_tensor = {.data = held.mutable_data(),
                               .device = {kDLCPU, 0},
                               .ndim = held.rank(),
                               .dtype = ToDLPack(held.dtype()),
                               .shape = const_cast<int64_t*>(held.shape().data()),
                               .strides = holder->strides.data(),
                               .byte_offset = 0};
  holder->managed.manager_ctx = holder;
  holder->managed.deleter = [](Managed* self) { delete static_cast<Holder*>(self->manager_ctx); };
  return &holder->managed;
}

}  // namespace

DLDataType ToDLPack(DType dtype) {
  return {static_cast<uint8_t>(CodeOf(dtype)), static_cast<uint8_t>(BitsOf(dtype)), 1};
}

absl::StatusOr<DType> FromDLPack(DLDataType dtype) {
  for (int i = 0; i < kNumDTypes && dtype.lanes == 1; ++i) {
    const auto candidate = static_cast<DType>(i);
    if (candidate == DType::kString) continue;
    if (dtype.bits == BitsOf(candidate) && dtype.code == CodeOf(candidate)) return candidate;
  }
  return WrongKindError("no dtype has DLPack's code ", dtype.code, " with ", dtype.bits,
                        " bits and ", dtype.lanes, " lanes");
}

absl::StatusOr<Tensor> FromDLPack(const DLTensor& source, Tensor::Deleter deleter, void* context) {
  absl::Cleanup release = [&] {
    if (deleter != nullptr) deleter(context);
  };
  if (source.device.device_type != kDLCPU && source.device.device_type != kDLCUDAHost &&
      source.device.device_type != kDLROCMHost) {
    return ValueError("the array must be in the CPU's memory, not on DLPack's device type ",
                      static_cast<int>(source.device.device_type));
  }
  if (source.ndim < 0 || source.ndim > kMaxRank) {
    return ValueError("an array has from 0 to ", kMaxRank, " dimensions, not ", source.ndim);
  }
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, FromDLPack(source.dtype));
  OPFORGE_ASSIGN_OR_RETURN(
      Ref<TensorType> type,
      TensorType::Make(std::span<const int64_t>(source.shape, source.ndim), dtype));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t bytes, ByteSizeOf(*type));
  if (bytes == 0) return Tensor::Allocate(std::move(type));
  if (source.data == nullptr) return ValueError("the array has no data");

  const char* start = static_cast<const char*>(source.data) + source.byte_offset;
  const bool row_major = IsRowMajor(source);
  bool needs_copy = !row_major || (reinterpret_cast<uintptr_t>(start) & (SizeOf(dtype) - 1)) != 0;
  if (!needs_copy && dtype == DType::kBool) {
    OPFORGE_ASSIGN_OR_RETURN(needs_copy, HasOddBools(start, bytes));
  }
  if (!needs_copy) {
    std::move(release).Cancel();
    return Tensor::Borrow(std::move(type), start, deleter, context);
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor copy, Tensor::Allocate(std::move(type)));
  char* const elements = copy.mutable_data<char>();
  if (char* to = elements; row_major) {
    std::memcpy(to, start, bytes);
  } else {
    Gather(source, 0, start, SizeOf(dtype), to);
  }
  if (dtype == DType::kBool) {
    std::transform(elements, elements + bytes, elements, [](char byte) { return byte != 0; });
  }
  return copy;
}

absl::StatusOr<Tensor> FromDLPack(DLManagedTensorVersioned* source) {
  // Under another major version, only the deleter may be used.
  if (const uint32_t major = source->version.major; major != DLPACK_MAJOR_VERSION) {
    DeleteManaged<DLManagedTensorVersioned>(source);
    return ValueError("the array uses DLPack ", major, ", not ", DLPACK_MAJOR_VERSION);
  }
  return Import(source, (source->flags & DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED) != 0);
}

absl::StatusOr<Tensor> FromDLPack(DLManagedTensor* source) { return Import(source, false); }

DLManagedTensorVersioned* ToDLPack(Tensor tensor, bool read_only) {
  auto* managed = Export<DLManagedTensorVersioned>(std::move(tensor));
  managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed->flags = read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  if (managed->dl_tensor.dtype.bits < 8)
    managed->flags |= DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED;
  return managed;
}

DLManagedTensor* ToUnversionedDLPack(Tensor tensor) {
  return Export<DLManagedTensor>(std::move(tensor));
}

}  // namespace opforge
