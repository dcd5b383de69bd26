#include "ops/kernels/movement/remap.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

struct Axis {
  const int64_t* sources;
  int64_t count;
  int64_t data_stride;
  int64_t result_stride;
  // The longest stretch of the result that reads consecutive elements, such as all but the padding.
  int64_t run_begin = 0;
  int64_t run_size = 0;
};

void FindLongestRun(Axis& axis) {
  int64_t begin = 0;
  for (int64_t i = 0; i < axis.count; ++i) {
    if (axis.sources[i] == kFill) {
      begin = i + 1;
    } else if (i > begin && axis.sources[i] != axis.sources[i - 1] + 1) {
      begin = i;
    }
    if (i + 1 - begin > axis.run_size) {
      axis.run_begin = begin;
      axis.run_size = i + 1 - begin;
    }
  }
}

// Writes the slices from `begin` to `end` of axes[0]. Any axis after `last` is copied whole.
template <typename Element>
void CopySlices(const Axis* axis, const Axis* last, int64_t begin, int64_t end, const Element* in,
                Element fill, Element* out) {
  const int64_t size = axis->result_stride;
  if (size == 1 && axis == last) {
    const int64_t* sources = axis->sources;
    const auto pick = [=](int64_t from, int64_t to) {
      for (int64_t i = from; i < to; ++i) out[i] = sources[i] == kFill ? fill : in[sources[i]];
    };
    const int64_t run_begin = std::max(begin, axis->run_begin);
    const int64_t run_end = std::min(end, axis->run_begin + axis->run_size);
    if (run_end - run_begin < 16) return pick(begin, end);
    pick(begin, run_begin);
    std::copy_n(in + sources[run_begin], run_end - run_begin, out + run_begin);
    return pick(run_end, end);
  }
  for (int64_t i = begin; i < end; ++i) {
    const int64_t source = axis->sources[i];
    if (source == kFill) {
      std::fill_n(out + i * size, size, fill);
    } else if (axis != last && i > begin && source == axis->sources[i - 1]) {
      std::copy_n(out + (i - 1) * size, size, out + i * size);
    } else if (axis != last) {
      CopySlices(axis + 1, last, 0, axis[1].count, in + source * axis->data_stride, fill,
                 out + i * size);
    } else if (i == axis->run_begin && i + axis->run_size <= end) {
      std::copy_n(in + source * size, axis->run_size * size, out + i * size);
      i += axis->run_size - 1;
    } else {
      std::copy_n(in + source * size, size, out + i * size);
    }
  }
}

template <typename Element>
void CopyAll(const std::vector<Axis>& axes, const Tensor& data, const Tensor& fill,
             const Tensor& result) {
  const Element value = fill ? *fill.data<Element>() : Element{};
  // Threads share the first axis that has several slices.
  const Axis* axis = axes.data();
  const Element* in = data.data<Element>();
  for (; axis != &axes.back() && axis->count == 1 && axis->sources[0] != kFill; ++axis) {
    in += axis->sources[0] * axis->data_stride;
  }
  ParallelFor(axis->count, GrainFor(axis->result_stride), [&](int64_t begin, int64_t end) {
    CopySlices(axis, &axes.back(), begin, end, in, value, result.mutable_data<Element>());
  });
}

}  // namespace

absl::Status Remap(const Tensor& data, absl::FunctionRef<int64_t(int, int64_t)> source,
                   const Tensor& fill, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  std::vector<Tensor> tables;
  std::vector<Axis> axes;
  int64_t data_stride = data.size();
  int64_t result_stride = result.size();
  for (int i = 0; i < result.rank(); ++i) {
    const int64_t count = result.dim(i);
    OPFORGE_ASSIGN_OR_RETURN(tables.emplace_back(), Tensor::Allocate({count}, DType::kInt64));
    int64_t* sources = tables.back().mutable_data<int64_t>();
    for (int64_t j = 0; j < count; ++j) sources[j] = data.size() == 0 ? kFill : source(i, j);
    data_stride /= std::max<int64_t>(data.dim(i), 1);
    result_stride /= count;
    axes.push_back({sources, count, data_stride, result_stride});
    FindLongestRun(axes.back());
  }
  while (!axes.empty() && axes.back().run_size == axes.back().count &&
         axes.back().count == data.dim(static_cast<int>(axes.size()) - 1)) {
    axes.pop_back();
  }

  if (axes.empty()) {
    std::memcpy(result.mutable_data(), data.data(), result.byte_size());
    return absl::OkStatus();
  }
  DispatchElement(result.dtype(),
                  [&]<typename Element>() { CopyAll<Element>(axes, data, fill, result); });
  return absl::OkStatus();
}

int64_t SourceOf(absl::int128 position, int64_t extent, Outside outside) {
  if (position >= 0 && position < extent) return static_cast<int64_t>(position);
  if (outside == Outside::kConstant) return kFill;
  if (outside == Outside::kEdge || extent == 1) return position < 0 ? 0 : extent - 1;
  const int repeats_edge = outside == Outside::kSymmetric ? 1 : 0;
  const int64_t period = outside == Outside::kWrap ? extent : 2 * (extent - 1 + repeats_edge);
  const auto phase = static_cast<int64_t>((position % period + period) % period);
  return phase < extent ? phase : period - repeats_edge - phase;
}

}  // namespace opforge::kernels
