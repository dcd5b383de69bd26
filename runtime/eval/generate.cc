#include "runtime/eval/generate.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "opforge/core/cancel.h"
#include "opforge/core/dtype_dispatch.h"
#include "opforge/core/errors.h"
#include "opforge/core/storage_dtypes.h"

namespace opforge {
namespace {

bool Holds(const Condition& condition, const DimBindings& sizes) {
  return std::ranges::any_of(condition.alternatives, [&](const Comparison& comparison) {
    const absl::StatusOr<Dim> value = dims::Substitute(comparison.value, sizes);
    if (!value.ok()) return false;
    if (!value->is_number()) return true;
    if (comparison.relation == Comparison::Relation::kNotNegative) return value->number() >= 0;
    return (value->number() == 0) == (comparison.relation == Comparison::Relation::kZero);
  });
}

// Every small size, and those around the place where a comparison would turn if it were linear.
std::vector<int64_t> Candidates(const Condition& condition, DimBindings sizes,
                                const std::string& name) {
  constexpr int64_t kSmall = 1024;
  constexpr int64_t kLargest = 1 << 24;
  std::vector<int64_t> candidates(kSmall);
  std::iota(candidates.begin(), candidates.end(), 1);
  for (const Comparison& comparison : condition.alternatives) {
    const auto at = [&](int64_t size) -> double {
      sizes[name] = size;
      const Dim value = dims::Substitute(comparison.value, sizes).value_or(Dim(0));
      return value.is_number() ? static_cast<double>(value.number()) : 0;
    };
    const double root = at(0) * kSmall / (at(0) - at(kSmall));
    for (int step = -8; step <= 8 && 2 * root > kSmall && root < kLargest; ++step) {
      candidates.push_back(static_cast<int64_t>(root) + step);
    }
  }
  candidates.push_back(0);
  return candidates;
}

template <typename Draw>
void Fill(const Tensor& tensor, const Draw& draw) {
  const DType dtype = tensor.dtype();
  if (IsStoredOnly(dtype)) {
    std::generate_n(tensor.mutable_data<uint8_t>(), tensor.size(),
                    [&] { return EncodeStored(dtype, draw()); });
    return;
  }
  const bool is_complex = KindOf(dtype) == DTypeKind::kComplex;
  const DType part = SizeOf(dtype) == 8 ? DType::kFloat32 : DType::kFloat64;
  DispatchDType(is_complex ? part : dtype, [&]<typename T>() {
    const int64_t count = tensor.size() * (is_complex ? 2 : 1);
    if constexpr (std::is_arithmetic_v<T>) {
      std::generate_n(static_cast<T*>(tensor.mutable_data()), count,
                      [&] { return static_cast<T>(draw()); });
    } else {
      std::generate_n(tensor.mutable_data<typename T::Bits>(), count,
                      [&] { return T::FromFloat(static_cast<float>(draw())); });
    }
  });
}

absl::StatusOr<Tensor> GenerateTensor(std::span<const int64_t> shape, DType dtype,
                                      const Recipe& recipe, std::mt19937_64& random) {
  OPFORGE_RETURN_IF_ERROR(CheckCancelled());
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(shape, dtype));
  const DTypeKind kind = KindOf(dtype);
  if (kind == DTypeKind::kString) {
    std::vector<std::string_view> words(tensor.size());
    for (std::string_view& word : words) word = std::string_view("abcd").substr(random() % 4);
    return Tensor::FromStrings(shape, words);
  }
  if (kind == DTypeKind::kFloat || kind == DTypeKind::kComplex) {
    std::uniform_real_distribution<double> real(recipe.least_float, 1);
    Fill(tensor, [&] { return real(random); });
    return tensor;
  }
  std::uniform_int_distribution<int> integer(
      std::max(recipe.least_integer, kind == DTypeKind::kInt ? recipe.least_integer : 0),
      std::min(recipe.greatest_integer, kind == DTypeKind::kBool ? 1 : recipe.greatest_integer));
  Fill(tensor, [&] { return integer(random); });
  return tensor;
}

}  // namespace

std::optional<DimBindings> MeetConditions(absl::Span<const Condition> conditions, DimBindings sizes,
                                          const DimNames& open) {
  const auto is_broken = [&](const Condition& condition) { return !Holds(condition, sizes); };
  // Each step mends one condition by changing one size, and breaks as few others as it can.
  for (size_t step = 0; step <= 4 * conditions.size() && CheckCancelled().ok(); ++step) {
    const auto* const broken = std::ranges::find_if(conditions, is_broken);
    if (broken == conditions.end()) return sizes;
    DimNames names;
    for (const Comparison& comparison : broken->alternatives) {
      dims::CollectNames(comparison.value, names);
    }
    std::optional<DimBindings> best;
    int64_t fewest = INT64_MAX;
    for (const std::string& name : names) {
      if (!open.contains(name)) continue;
      const Dim before = sizes[name];
      for (const int64_t candidate : Candidates(*broken, sizes, name)) {
        if (fewest == 0) break;
        // Nothing is learnt from a run on empty tensors, so 0 is the last resort.
        if (candidate == 0 && best) continue;
        sizes[name] = candidate;
        if (is_broken(*broken)) continue;
        if (const int64_t count = std::ranges::count_if(conditions, is_broken); count < fewest) {
          fewest = count;
          best = sizes;
        }
      }
      sizes[name] = before;
    }
    if (!best) break;
    sizes = *std::move(best);
  }
  return std::nullopt;
}

absl::StatusOr<Datum> Generate(const Type& type, const DimBindings& sizes, int64_t other_size,
                               const Recipe& recipe, std::mt19937_64& random) {
  if (const std::optional<DType> dtype = DTypeOfTensor(type.get())) {
    std::vector<int64_t> shape(2, other_size);
    if (const auto* tensor = type->As<TensorType>()) {
      shape.clear();
      for (const Dim& dim : tensor->shape()) {
        OPFORGE_ASSIGN_OR_RETURN(const Dim size, dims::Substitute(dim, sizes));
        shape.push_back(size.is_number() ? size.number() : other_size);
      }
    }
    return GenerateTensor(shape, *dtype, recipe, random);
  }
  const CompoundType* compound = AsCompound(*type);
  if (compound == nullptr || type->kind() == TypeKind::kFunc) {
    return ValueError("no input of type ", ToString(type), " can be generated");
  }
  std::vector<Type> parts(compound->parts().begin(), compound->parts().end());
  if (type->kind() == TypeKind::kSequence) parts.resize(other_size, compound->parts()[0]);
  std::vector<Datum> items;
  for (const Type& part : parts) {
    OPFORGE_ASSIGN_OR_RETURN(items.emplace_back(),
                             Generate(part, sizes, other_size, recipe, random));
  }
  if (type->kind() == TypeKind::kTuple) return Datum::Tuple(std::move(items));
  if (type->kind() == TypeKind::kSequence) return Datum::Sequence(std::move(items), parts[0]);
  return Datum::Optional(recipe.has_optionals ? items[0] : Datum(), parts[0]);
}

}  // namespace opforge
