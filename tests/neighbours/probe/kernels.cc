#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/kernel.h"
#include "probe/probe.decl.h"

namespace opforge::probe::kernels {

absl::Status Clamp(const Tensor& x, const ClampAttrs& attrs, Results& results) {
  for (int64_t i = 0; i < x.size(); ++i) {
    results[0].mutable_data<float>()[i] = static_cast<float>(
        std::clamp<double>(x.data<float>()[i], attrs.range.low, attrs.range.high));
  }
  return absl::OkStatus();
}

absl::Status Fold(const Tensor& x, const RowsAttrs& /*attrs*/, Results& results) {
  std::copy_n(x.data<float>(), x.size(), results[0].mutable_data<float>());
  return absl::OkStatus();
}

absl::Status Columns(const Tensor& x, Results& results) {
  for (int64_t i = 0; i < x.size(); ++i) {
    results[i % x.dim(1)].mutable_data<float>()[i / x.dim(1)] = x.data<float>()[i];
  }
  return absl::OkStatus();
}

absl::Status Positives(const Tensor& x, Results& results) {
  std::vector<float> kept;
  std::copy_if(x.data<float>(), x.data<float>() + x.size(), std::back_inserter(kept),
               [](float element) { return element > 0; });
  OPFORGE_RETURN_IF_ERROR(results.Allocate(0, std::array{std::ssize(kept)}));
  std::ranges::copy(kept, results[0].mutable_data<float>());
  return absl::OkStatus();
}

absl::Status Accumulate(const Tensor& /*sum*/, const Tensor& x, Results& results) {
  auto* total = results[0].mutable_data<float>();
  for (int64_t i = 0; i < x.size(); ++i) total[i] += x.data<float>()[x.size() - 1 - i];
  results[1].mutable_data<int64_t>()[0] = reinterpret_cast<intptr_t>(total);
  results[1].mutable_data<int64_t>()[1] = reinterpret_cast<intptr_t>(x.data());
  return absl::OkStatus();
}

absl::Status Count(const Tensor& /*x*/, Results& results) {
  static int64_t calls = 0;
  *results[0].mutable_data<int64_t>() = ++calls;
  return absl::OkStatus();
}

}  // namespace opforge::probe::kernels
