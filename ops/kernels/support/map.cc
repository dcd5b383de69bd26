#include "ops/kernels/support/map.h"

#include <algorithm>
#include <cstdint>

#include "opforge/core/limits.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/streaming.h"

namespace opforge::kernels {
namespace {

// The most bytes of one operand in a call of the loop. Those of a few fit in the first-level cache.
constexpr int64_t kBlockBytes = 4096;
// Smaller blocks let the writes of one overlap the reads of the next.
constexpr int64_t kStreamedBlockBytes = 1024;
// A row at least this long is read in place. Shorter ones are gathered into whole blocks.
constexpr int64_t kLongRow = 512;
// The bytes of an addition's result that are worth a thread.
constexpr int64_t kGrainBytes = 1 << 18;

// The result's shape, without axes of size 1, and with neighbours merged wherever every input
// steps through them as through one. Axis 0 is the innermost, and its runs are called rows.
struct Layout {
  int rank = 0;
  int64_t extents[kMaxRank];
  int64_t strides[kMaxMapInputs][kMaxRank];
};

void FindStrides(const MapInput& input, int rank, int64_t* strides) {
  std::fill_n(strides, rank, 0);
  const std::span<const int64_t> shape = input.tensor.shape();
  const int own_rank = input.tensor.rank();
  int64_t stride = 1;
  for (int i = own_rank - 1; i >= 0; --i) {
    if (shape[i] == 1) continue;
    strides[input.axes.empty() ? rank - own_rank + i : input.axes[i]] = stride;
    stride *= shape[i];
  }
}

void FindLayout(std::span<const MapInput> inputs, const Tensor& result, Layout& layout) {
  int64_t strides[kMaxMapInputs][kMaxRank];
  for (size_t k = 0; k < inputs.size(); ++k) {
    FindStrides(inputs[k], result.rank(), strides[k]);
    layout.strides[k][0] = 1;
  }
  layout.extents[0] = 1;
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    const int64_t extent = result.dim(axis);
    if (extent == 1) continue;
    const int last = layout.rank - 1;
    bool merges = last >= 0;
    for (size_t k = 0; merges && k < inputs.size(); ++k) {
      merges = strides[k][axis] == layout.strides[k][last] * layout.extents[last];
    }
    if (merges) {
      layout.extents[last] *= extent;
      continue;
    }
    for (size_t k = 0; k < inputs.size(); ++k) layout.strides[k][layout.rank] = strides[k][axis];
    layout.extents[layout.rank++] = extent;
  }
  layout.rank = std::max(layout.rank, 1);
}

// How many elements fit in a block, in the widest of the dtypes that they pass through.
int64_t BlockOf(std::span<const MapInput> inputs, const MapLoop& loop, const Tensor& result) {
  int size = std::max<int>(SizeOf(loop.output), SizeOf(result.dtype()));
  for (const MapInput& input : inputs) {
    size = std::max<int>({size, SizeOf(input.tensor.dtype()), SizeOf(input.dtype)});
  }
  return kBlockBytes / size;
}

bool IsStreamed(const Tensor& tensor) {
  return static_cast<int64_t>(tensor.byte_size()) >= kStreamedBytes;
}

// Gives one input's elements for a block of the result, dense and in the loop's dtype.
class Reader {
 public:
  void Open(const MapInput& input, const Layout& layout, const int64_t* strides) {
    input_ = &input;
    layout_ = &layout;
    strides_ = strides;
    // The input repeats itself along the outermost axes that it does not have.
    int rank = layout.rank;
    while (rank > 0 && strides[rank - 1] == 0) --rank;
    period_ = 1;
    dense_ = true;
    for (int axis = 0; axis < rank; ++axis) {
      dense_ &= strides[axis] == period_;
      period_ *= layout.extents[axis];
    }
    prefetches_ = IsStreamed(input.tensor);
  }

  const void* Read(int64_t begin, int64_t count) {
    const DType stored = input_->tensor.dtype();
    const int64_t start = begin < period_ ? begin : begin % period_;
    const char* elements = input_->tensor.data<char>();
    int64_t position[kMaxRank];
    if (dense_ && start + count <= period_) {
      elements += start * SizeOf(stored);
      // Lets memory deliver a later block while the loop works on this one.
      if (prefetches_ && start + 3 * count <= period_) {
        const int64_t size = count * SizeOf(stored);
        for (int64_t at = 2 * size; at < 3 * size; at += 64) __builtin_prefetch(elements + at);
      }
    } else if (const int64_t offset = Locate(start, position);
               strides_[0] == 1 && position[0] + count <= layout_->extents[0]) {
      elements += offset * SizeOf(stored);
    } else {
      // Within a row that repeats one element, it does not matter where the block starts.
      const bool uniform = strides_[0] == 0 && position[0] + count <= layout_->extents[0];
      const int64_t key = uniform ? -1 - offset : start;
      if (key == gathered_key_ && count <= gathered_count_) return ready_;
      DispatchElement(stored, [&]<typename T>() { Gather<T>(offset, position, count); });
      gathered_key_ = key;
      gathered_count_ = count;
      return ready_ = Converted(gathered_, count);
    }
    gathered_count_ = 0;
    return Converted(elements, count);
  }

 private:
  // Finds the place in the layout of the result's element `index`, and returns the input's offset.
  int64_t Locate(int64_t index, int64_t* position) const {
    int64_t offset = 0;
    position[0] = 0;
    for (int axis = 0; axis < layout_->rank; ++axis) {
      position[axis] = index % layout_->extents[axis];
      index /= layout_->extents[axis];
      offset += position[axis] * strides_[axis];
    }
    return offset;
  }

  template <typename T>
  void Gather(int64_t offset, int64_t* position, int64_t count) {
    const T* in = input_->tensor.data<T>();
    T* out = reinterpret_cast<T*>(gathered_);
    const int64_t step = strides_[0];
    while (true) {
      const int64_t run = std::min(count, layout_->extents[0] - position[0]);
      if (step == 0) {
        std::fill_n(out, run, in[offset]);
      } else if (step == 1 && run >= 16) {
        std::copy_n(in + offset, run, out);
      } else {
        for (int64_t i = 0; i < run; ++i) out[i] = in[offset + i * step];
      }
      out += run;
      count -= run;
      if (count == 0) return;
      // Elements remain, so the carry stops at an axis that exists.
      int axis = 0;
      do {
        offset += strides_[axis + 1] - position[axis] * strides_[axis];
        position[axis++] = 0;
      } while (++position[axis] == layout_->extents[axis]);
    }
  }

  const void* Converted(const void* elements, int64_t count) {
    if (input_->tensor.dtype() == input_->dtype) return elements;
    Convert(elements, input_->tensor.dtype(), converted_, input_->dtype, count);
    return converted_;
  }

  const MapInput* input_;
  const Layout* layout_;
  const int64_t* strides_;
  int64_t period_;
  bool dense_;
  bool prefetches_;
  // What `ready_` holds, so that a block that is like the one before it costs nothing.
  int64_t gathered_key_ = 0;
  int64_t gathered_count_ = 0;
  const void* ready_ = nullptr;
  alignas(64) char gathered_[kBlockBytes];
  alignas(64) char converted_[kBlockBytes];
};

void MapRange(std::span<const MapInput> inputs, const Layout& layout, const MapLoop& loop,
              const Tensor& result, int64_t begin, int64_t end) {
  Reader readers[kMaxMapInputs];
  for (size_t k = 0; k < inputs.size(); ++k) readers[k].Open(inputs[k], layout, layout.strides[k]);
  alignas(64) char computed[kBlockBytes];
  alignas(64) char converted[kBlockBytes];
  const DType dtype = result.dtype();
  const bool streams = IsStreamed(result);
  const int64_t block = std::min(BlockOf(inputs, loop, result),
                                 (streams ? kStreamedBlockBytes : kBlockBytes) / SizeOf(dtype));
  const int64_t row = layout.extents[0];
  // Blocks of short rows start where rows do, so that an input of one row is gathered only once.
  // Those of long rows start at multiples of their size, and so fill whole cache lines.
  const int64_t unit = row < std::min(kLongRow, block) ? block / row * row : row;
  int64_t left_in_unit = unit - begin % unit;
  while (begin < end) {
    const int64_t left_in_block = unit <= block ? block : block - (begin & (block - 1));
    const int64_t count = std::min({left_in_block, left_in_unit, end - begin});
    const void* blocks[kMaxMapInputs];
    for (size_t k = 0; k < inputs.size(); ++k) blocks[k] = readers[k].Read(begin, count);
    char* target = result.mutable_data<char>() + begin * SizeOf(dtype);
    char* out = streams ? converted : target;
    loop.run(blocks, loop.output == dtype ? out : computed, count, loop.context);
    if (loop.output != dtype) Convert(computed, loop.output, out, dtype, count);
    if (streams) StreamBytes(out, target, count * SizeOf(dtype));
    begin += count;
    left_in_unit = left_in_unit == count ? unit : left_in_unit - count;
  }
  if (streams) FinishStreaming();
}

// Whether the loop can run on the tensors as they are. Scalars do not count against that if the
// result is a single block, as they are then quick to repeat.
bool IsDirect(std::span<const MapInput> inputs, const MapLoop& loop, const Tensor& result) {
  if (loop.output != result.dtype() || IsStreamed(result)) return false;
  return std::ranges::all_of(inputs, [&](const MapInput& input) {
    const int64_t size = input.tensor.size();
    return input.tensor.dtype() == input.dtype && input.axes.size() <= 1 &&
           (size == result.size() || (size == 1 && result.size() <= BlockOf(inputs, loop, result)));
  });
}

void MapDirectly(std::span<const MapInput> inputs, const MapLoop& loop, const Tensor& result,
                 int64_t begin, int64_t end) {
  alignas(64) char repeated[kMaxMapInputs][kBlockBytes];
  const void* starts[kMaxMapInputs];
  for (size_t k = 0; k < inputs.size(); ++k) {
    const Tensor& tensor = inputs[k].tensor;
    if (tensor.size() == result.size()) {
      starts[k] = tensor.data<char>() + begin * SizeOf(tensor.dtype());
      continue;
    }
    DispatchElement(tensor.dtype(), [&]<typename T>() {
      std::fill_n(reinterpret_cast<T*>(repeated[k]), end - begin, *tensor.data<T>());
    });
    starts[k] = repeated[k];
  }
  loop.run(starts, result.mutable_data<char>() + begin * SizeOf(loop.output), end - begin,
           loop.context);
}

}  // namespace

void Map(std::initializer_list<MapInput> inputs, const MapLoop& loop, const Tensor& result) {
  if (result.size() == 0) return;
  const std::span<const MapInput> all(inputs);
  int size = SizeOf(loop.output);
  for (const MapInput& input : inputs) size = std::max<int>(size, SizeOf(input.dtype));
  const int64_t grain = kGrainBytes / (size * loop.cost);
  if (IsDirect(all, loop, result)) {
    ParallelFor(result.size(), grain,
                [&](int64_t begin, int64_t end) { MapDirectly(all, loop, result, begin, end); });
    return;
  }
  Layout layout;
  FindLayout(all, result, layout);
  ParallelFor(result.size(), grain,
              [&](int64_t begin, int64_t end) { MapRange(all, layout, loop, result, begin, end); });
}

}  // namespace opforge::kernels
