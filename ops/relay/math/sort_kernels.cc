// The kernels of the ops that sort and search.

#include "ops/kernels/math/search.h"
#include "ops/kernels/math/sort.h"
#include "ops/relay/adapter.h"
#include "relay/math/sort.decl.h"
#include "relay/math/topk.decl.h"

namespace opforge::relay::kernels {

absl::Status Sort(const Tensor& data, const ArgsortAttrs& attrs, Results& results) {
  return SortLines(data, attrs.axis, attrs.is_ascend, &results[0], nullptr);
}

absl::Status ArgSort(const Tensor& data, const ArgsortAttrs& attrs, Results& results) {
  return SortLines(data, attrs.axis, attrs.is_ascend, nullptr, &results[0]);
}

absl::Status TopK(const Tensor& data, const TopkAttrs& attrs, Results& results) {
  using enum TopkAttrs::RetType;
  const Tensor* values = attrs.ret_type == kIndices ? nullptr : &results[0];
  const Tensor* positions = attrs.ret_type == kValues ? nullptr : &results[results.size() - 1];
  return SortLines(data, attrs.axis, attrs.is_ascend, values, positions);
}

absl::Status DynTopK(const Tensor& data, const Tensor& /*k*/, const TopkAttrs& attrs,
                     Results& results) {
  return TopK(data, attrs, results);
}

absl::Status SearchSorted(const Tensor& sorted_sequence, const Tensor& values,
                          const SearchSortedAttrs& attrs, Results& results) {
  return SearchRows(sorted_sequence, values, attrs.right, results[0]);
}

}  // namespace opforge::relay::kernels
