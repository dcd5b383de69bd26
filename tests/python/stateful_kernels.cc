#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/kernel.h"
#include "stateful/stateful.decl.h"

namespace opforge::stateful::kernels {

absl::Status Append(const Tensor& cache, const Tensor& row, const Tensor& position,
                    Results& results) {
  const int32_t index = *position.data<int32_t>();
  if (index < 0 || index >= cache.dim(0)) return ValueError("there is no row ", index);
  const auto* begin = row.data<float>();
  std::copy_n(begin, row.size(), results[0].mutable_data<float>() + index * row.size());
  *results[1].mutable_data<float>() = std::accumulate(begin, begin + row.size(), 0.0F);
  return absl::OkStatus();
}

absl::Status Noise(const Tensor& data, Results& results) {
  std::mt19937_64 random(results.seed());
  std::transform(data.data<float>(), data.data<float>() + data.size(),
                 results[0].mutable_data<float>(),
                 [&](float x) { return x + std::uniform_real_distribution<float>()(random); });
  return absl::OkStatus();
}

absl::Status PassOn(const Tensor& data, Results& results) { return results.Share(0, data); }

absl::Status Unfold(const Callable& step, const Tensor& start, const Tensor* count,
                    const Datum* before, Results& results) {
  std::vector<Datum> items;
  if (before != nullptr) items.assign(before->items().begin(), before->items().end());
  Datum value = start;
  for (int32_t i = 0; i < (count != nullptr ? *count->data<int32_t>() : 1); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(value, step({&value, 1}));
    items.push_back(value);
  }
  OPFORGE_ASSIGN_OR_RETURN(Datum sequence, Datum::Sequence(std::move(items), start.type()));
  return results.Set(0, std::move(sequence));
}

}  // namespace opforge::stateful::kernels
