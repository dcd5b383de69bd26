#include "opforge/eval/difference.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "opforge/core/dtype_dispatch.h"
#include "opforge/core/literals.h"
#include "opforge/core/storage_dtypes.h"

namespace opforge {
namespace {

// The elements of a tensor as numbers, with two for each complex one. A long double holds any.
class Numbers {
 public:
  explicit Numbers(const Tensor& tensor)
      : data_(tensor.data()),
        parts_(KindOf(tensor.dtype()) == DTypeKind::kComplex ? 2 : 1),
        size_(tensor.size() * parts_),
        dtype_(tensor.dtype()) {
    if (parts_ == 2) dtype_ = SizeOf(dtype_) == 8 ? DType::kFloat32 : DType::kFloat64;
  }

  int parts() const { return parts_; }
  int64_t size() const { return size_; }
  DType dtype() const { return dtype_; }

  long double operator[](int64_t index) const {
    if (IsStoredOnly(dtype_))
      return DecodeStored(dtype_, static_cast<const uint8_t*>(data_)[index]);
    return DispatchDType(dtype_, [&]<typename T>() -> long double {
      if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<const T*>(data_)[index];
      } else {
        return T::ToFloat(static_cast<const typename T::Bits*>(data_)[index]);
      }
    });
  }

  std::string ToString(int64_t index) const {
    const long double number = (*this)[index];
    if (dtype_ == DType::kBool) return number != 0 ? "True" : "False";
    if (dtype_ == DType::kFloat64) return absl::StrFormat("%.17Lg", number);
    return KindOf(dtype_) == DTypeKind::kFloat ? absl::StrFormat("%.8Lg", number)
                                               : absl::StrFormat("%.0Lf", number);
  }

 private:
  const void* data_;
  int parts_;
  int64_t size_;
  DType dtype_;
};

double DefaultRelativeTolerance(DType dtype) {
  switch (dtype) {
    case DType::kFloat64:
      return 1e-9;
    case DType::kFloat32:
      return 1e-4;
    case DType::kFloat16:
      return 1e-2;
    case DType::kBFloat16:
      return 5e-2;
    default:
      return KindOf(dtype) == DTypeKind::kFloat ? 0.25 : 0;
  }
}

// From a sample. The largest magnitude would not do: a mask of -3e38 would hide every error.
double TypicalMagnitude(const Numbers& numbers) {
  constexpr int64_t kSamples = 1021;
  constexpr double kLeast = 0.01;
  std::vector<double> sample;
  for (int64_t i = 0; i < numbers.size(); i += numbers.size() / kSamples + 1) {
    const double magnitude = std::fabs(static_cast<double>(numbers[i]));
    // Masks are often the greater part of a tensor, so what is huge is left out too.
    if (magnitude > 0 && magnitude < 1e4) sample.push_back(magnitude);
  }
  if (sample.empty()) return kLeast;
  const auto middle = sample.begin() + (std::ssize(sample) - 1) / 2;
  std::ranges::nth_element(sample, middle);
  return std::max(*middle, kLeast);
}

std::string Describe(const Tensor& tensor, int64_t element, std::string_view first,
                     std::string_view second) {
  std::vector<int64_t> index(tensor.rank());
  for (int axis = tensor.rank(); axis-- > 0; element /= tensor.dim(axis)) {
    index[axis] = element % tensor.dim(axis);
  }
  return absl::StrCat(" differs",
                      index.empty() ? "" : absl::StrCat(" at [", absl::StrJoin(index, ", "), "]"),
                      ": ", first, " against ", second);
}

std::optional<std::string> CompareElements(const Tensor& first, const Tensor& second,
                                           const Tolerance& tolerance) {
  if (first.dtype() == DType::kString) {
    const auto [a, b] = std::ranges::mismatch(first.strings(), second.strings());
    if (a == first.strings().end()) return std::nullopt;
    return Describe(first, a - first.strings().begin(), StringLiteral(*a), StringLiteral(*b));
  }
  if (first.bytes() == second.bytes()) return std::nullopt;
  const Numbers a(first);
  const Numbers b(second);
  const double rtol = tolerance.rtol.value_or(DefaultRelativeTolerance(a.dtype()));
  const double atol = tolerance.atol.value_or(rtol * TypicalMagnitude(a));
  int64_t count = 0;
  int64_t earliest = 0;
  for (int64_t i = a.size(); i-- > 0;) {
    const long double x = a[i];
    const long double y = b[i];
    if (x == y || (std::isnan(x) && std::isnan(y))) continue;
    if (std::isfinite(x) && std::fabs(x - y) <= atol + rtol * std::fabs(x)) continue;
    count += count == 0 || earliest / a.parts() != i / a.parts() ? 1 : 0;
    earliest = i;
  }
  if (count == 0) return std::nullopt;
  return absl::StrCat(
      Describe(first, earliest / a.parts(), a.ToString(earliest), b.ToString(earliest)),
      first.size() > 1 ? absl::StrCat(" (", count, " of ", first.size(), " elements differ)") : "");
}

}  // namespace

std::optional<std::string> FindDifference(const Datum& first, const Datum& second,
                                          const Tolerance& tolerance) {
  if (first.type()->kind() != second.type()->kind() ||
      (first.is_tensor() && !TypesEqual(first.type(), second.type()))) {
    return absl::StrCat(" differs in type: ", ToString(first.type()), " against ",
                        ToString(second.type()));
  }
  if (first.is_tensor()) return CompareElements(first.tensor(), second.tensor(), tolerance);
  if (first.items().size() != second.items().size()) {
    return absl::StrCat(" differs in length: ", first.items().size(), " against ",
                        second.items().size());
  }
  for (size_t i = 0; i < first.items().size(); ++i) {
    if (const auto found = FindDifference(first.items()[i], second.items()[i], tolerance)) {
      return first.is_optional() ? *found : absl::StrCat("[", i, "]", *found);
    }
  }
  return std::nullopt;
}

bool IsFinite(const Datum& datum) {
  if (!datum.is_tensor()) return std::ranges::all_of(datum.items(), IsFinite);
  const Numbers numbers(datum.tensor());
  for (int64_t i = 0; KindOf(numbers.dtype()) == DTypeKind::kFloat && i < numbers.size(); ++i) {
    if (!std::isfinite(numbers[i])) return false;
  }
  return true;
}

}  // namespace opforge
