#include "ops/kernels/image/regions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/interpolation.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// Coordinates up to here keep all arithmetic on them within an int64.
constexpr double kFarthest = 0x1p31;

// The edges of a region along one axis, in the coordinates of the data.
struct Edges {
  double start;
  double end;
};

// Calls `reduce(plane, width, row, column)` for each bin of each channel of each region. A row or
// column is what `bins_of(edges, count, extent)` gives for it.
template <typename BinsOf, typename Reduce>
absl::Status ReduceBins(const Tensor& data, const Regions& regions, const Tensor& result,
                        const BinsOf& bins_of, const Reduce& reduce) {
  const DType dtype = RealDType(data.dtype());
  const LayoutOrder order = {regions.layout, "NCHW"};
  return Produce(result, dtype, order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype, order));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor rois, Stage(regions.rois, DType::kFloat64));
    const int64_t channels = in.dim(1);
    for (int64_t region = 0; region < out.dim(0); ++region) {
      const double* row = rois.data<double>() + region * rois.dim(1);
      const double image = regions.images ? ElementAs<double>(*regions.images, region) : *row++;
      if (!(image >= 0 && image < static_cast<double>(in.dim(0)))) {
        return ValueError("region ", region, " lies in image ", image, ", but there are ",
                          in.dim(0));
      }
      std::array<double, 4> corners;
      for (int i = 0; i < 4; ++i) {
        // In the precision of the data, since a sample's place may hinge on the last bit.
        corners[i] = DispatchFloat(dtype, [&]<typename T>() -> double {
          return static_cast<T>(row[i]) * static_cast<T>(regions.scale);
        });
        if (!(std::abs(corners[i]) < kFarthest)) {
          return ValueError("region ", region, " has the coordinate ", corners[i],
                            ", which is out of range");
        }
      }
      const auto columns = bins_of(Edges{corners[0], corners[2]}, out.dim(3), in.dim(3));
      const auto rows = bins_of(Edges{corners[1], corners[3]}, out.dim(2), in.dim(2));
      const int64_t bins = out.dim(2) * out.dim(3);
      ParallelFor(channels, GrainFor(32 * bins), [&](int64_t begin, int64_t end) {
        DispatchFloat(dtype, [&]<typename T>() {
          T* next = out.mutable_data<T>() + (region * channels + begin) * bins;
          for (int64_t c = begin; c < end; ++c) {
            const T* plane =
                in.data<T>() + (static_cast<int64_t>(image) * channels + c) * in.dim(2) * in.dim(3);
            for (const auto& y : rows) {
              for (const auto& x : columns)
                *next++ = static_cast<T>(reduce(plane, in.dim(3), y, x));
            }
          }
        });
      });
    }
    return absl::OkStatus();
  });
}

// The samples of one bin along one axis. Those more than one element outside the data read zero,
// and are only counted.
struct BinSamples {
  bool all_inside() const { return count > 0 && std::ssize(inside) == count; }

  std::vector<Taps> inside;
  int64_t count = 0;
};

std::vector<BinSamples> SampleBins(Edges edges, int64_t bins, int64_t extent,
                                   const RegionSampling& sampling) {
  const double length = edges.end - edges.start;
  const double width =
      (sampling.half_pixel ? length : std::max(length, 1.0)) / static_cast<double>(bins);
  const bool adaptive = sampling.samples < 1;
  const int64_t count = adaptive ? std::max<int64_t>(-FloorIndex(-width), 0) : sampling.samples;
  const double step = width / static_cast<double>(count);
  const auto limit = static_cast<double>(extent);
  std::vector<BinSamples> samples(bins, {.inside = {}, .count = count});
  for (int64_t bin = 0; bin < bins && count > 0 && extent > 0; ++bin) {
    const double start =
        edges.start - (sampling.half_pixel ? 0.5 : 0) + static_cast<double>(bin) * width;
    // A region may be far larger than the data, so go straight to the samples that are near it.
    const int64_t first = adaptive ? std::max<int64_t>(FloorIndex((-1 - start) / step) - 1, 0) : 0;
    for (int64_t i = first; i < count; ++i) {
      const double position = start + (static_cast<double>(i) + 0.5) * step;
      if (position > limit && adaptive) break;
      if (position < -1 || position > limit) continue;
      samples[bin].inside.push_back(LinearTaps(std::clamp(position, 0.0, limit - 1)));
    }
  }
  return samples;
}

template <typename T>
double CombineSamples(BinValue value, const T* plane, int64_t width, const BinSamples& rows,
                      const BinSamples& columns) {
  constexpr double kNothing = -std::numeric_limits<double>::infinity();
  double total = 0;
  double largest = rows.all_inside() && columns.all_inside() ? kNothing : 0;
  for (const Taps& ys : rows.inside) {
    for (const Taps& xs : columns.inside) {
      double sample = 0;
      // Taps leave out the terms whose weight is zero.
      double largest_term = ys.size() * xs.size() == 4 ? kNothing : 0;
      for (const Tap& y : ys) {
        for (const Tap& x : xs) {
          const double term = y.weight * x.weight * plane[y.index * width + x.index];
          sample += term;
          largest_term = Larger()(largest_term, term);
        }
      }
      total += sample;
      largest = Larger()(largest, value == BinValue::kMax ? sample : largest_term);
    }
  }
  if (value != BinValue::kMean) return largest;
  return total /
         std::max(static_cast<double>(rows.count) * static_cast<double>(columns.count), 1.0);
}

std::vector<IndexRange> WholeBins(Edges edges, int64_t bins, int64_t extent) {
  const int64_t start = std::llround(edges.start);
  const __int128 length = std::max<int64_t>(std::llround(edges.end) - start + 1, 1);
  const auto inside = [&](__int128 offset) {
    return std::clamp<int64_t>(start + static_cast<int64_t>(offset), 0, extent);
  };
  std::vector<IndexRange> ranges(bins);
  for (int64_t i = 0; i < bins; ++i) {
    ranges[i] = {inside(i * length / bins), inside(((i + 1) * length + bins - 1) / bins)};
  }
  return ranges;
}

template <typename T>
T LargestOf(const T* plane, int64_t width, IndexRange rows, IndexRange columns) {
  if (rows.size() == 0 || columns.size() == 0) return 0;
  T largest = Larger::kIdentity<T>;
  for (int64_t y = rows.begin; y < rows.end; ++y) {
    for (int64_t x = columns.begin; x < columns.end; ++x)
      largest = Larger()(largest, plane[y * width + x]);
  }
  return largest;
}

}  // namespace

absl::Status AlignRegions(const Tensor& data, const Regions& regions,
                          const RegionSampling& sampling, const Tensor& result) {
  if (sampling.samples > kMaxBinSamples) {
    return ValueError("a bin may have at most ", kMaxBinSamples, " samples along each axis, not ",
                      sampling.samples);
  }
  return ReduceBins(
      data, regions, result,
      [&](Edges edges, int64_t bins, int64_t extent) {
        return SampleBins(edges, bins, extent, sampling);
      },
      [&](const auto&... bin) { return CombineSamples(sampling.value, bin...); });
}

absl::Status PoolRegions(const Tensor& data, const Regions& regions, const Tensor& result) {
  return ReduceBins(data, regions, result, WholeBins,
                    [](const auto&... bin) { return LargestOf(bin...); });
}

}  // namespace opforge::kernels
