// Reading data between its elements.
//
//   Stencil stencil;
//   stencil.Extend(ClampInside(LinearTaps(y), height), height);
//   stencil.Extend(ClampInside(LinearTaps(x), width), width);
//   double value = stencil.Apply(plane)[0];

#ifndef OPFORGE_OPS_KERNELS_NN_INTERPOLATION_H_
#define OPFORGE_OPS_KERNELS_NN_INTERPOLATION_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace opforge::kernels {

struct Tap {
  int64_t index;
  double weight;
};

// The elements of one axis that are blended for one position. None has a weight of zero, so that an
// infinity does not spoil its neighbours.
class Taps {
 public:
  void Add(int64_t index, double weight) {
    taps_[size_] = {index, weight};
    size_ += weight != 0;
  }

  int size() const { return size_; }
  const Tap* begin() const { return taps_.data(); }
  const Tap* end() const { return taps_.data() + size_; }

 private:
  std::array<Tap, 4> taps_;
  int size_ = 0;
};

// The floor of any `position`. One that is huge or NaN becomes an index far outside every axis.
inline int64_t FloorIndex(double position) {
  constexpr double kFar = 0x1p62;
  return static_cast<int64_t>(position > -kFar ? std::floor(std::min(position, kFar)) : -kFar);
}

inline double FractionOf(double position) {
  return std::isfinite(position) ? position - std::floor(position) : 0;
}

// The indices of these may lie outside the data, until one of the functions below is applied.
inline Taps SingleTap(int64_t index) {
  Taps taps;
  taps.Add(index, 1);
  return taps;
}

inline Taps LinearTaps(double position) {
  const int64_t index = FloorIndex(position);
  const double fraction = FractionOf(position);
  Taps taps;
  taps.Add(index, 1 - fraction);
  taps.Add(index + 1, fraction);
  return taps;
}

// Keys' cubic convolution, whose slope at a distance of one element is `alpha`.
Taps CubicTaps(double position, double alpha);

// The weight that it gives an element at a distance from 0 to 2.
double CubicWeight(double distance, double alpha);

// Reads the nearest edge for indices outside [0, extent), which must not be empty.
inline Taps ClampInside(const Taps& taps, int64_t extent) {
  Taps inside;
  for (const Tap& tap : taps) inside.Add(std::clamp<int64_t>(tap.index, 0, extent - 1), tap.weight);
  return inside;
}

// Reads zero for them.
inline Taps DropOutside(const Taps& taps, int64_t extent) {
  Taps inside;
  for (const Tap& tap : taps) {
    inside.Add(tap.index, tap.index >= 0 && tap.index < extent ? tap.weight : 0);
  }
  return inside;
}

// Scales the weights so that they add up to one.
Taps Normalized(const Taps& taps);

// The product of the taps of up to three axes of row-major data.
class Stencil {
 public:
  Stencil() { Reset(); }

  // Leaves it with no axis.
  void Reset() {
    taps_[0] = {0, 1};
    size_ = 1;
  }

  // Adds an axis after those so far. The taps must lie inside `extent`.
  void Extend(const Taps& taps, int64_t extent) {
    // From the back, so that no entry is overwritten before it is read.
    for (int i = size_ - 1; i >= 0; --i) {
      const Tap outer = taps_[i];
      int slot = i * taps.size();
      for (const Tap& tap : taps) {
        taps_[slot++] = {outer.index * extent + tap.index, outer.weight * tap.weight};
      }
    }
    size_ *= taps.size();
  }
  // Makes Apply give zero.
  void Clear() { size_ = 0; }

  // The values of neighbouring channels, which lie `step` apart.
  template <int kChannels = 1, typename T>
  std::array<double, kChannels> Apply(const T* data, int64_t step = 0) const {
    std::array<double, kChannels> sums = {};
    for (const auto [index, weight] : std::span(taps_.data(), size_)) {
#pragma GCC unroll 8
      for (int c = 0; c < kChannels; ++c) {
        sums[c] += weight * static_cast<double>(data[index + c * step]);
      }
    }
    return sums;
  }

 private:
  std::array<Tap, 64> taps_;
  int size_;
};

// Calls `store(i, channel, value)` for each stencil and each channel of `data`. Channels lie `step`
// apart. Several are taken at once, which share the work of reading a stencil.
template <typename T, typename Store>
void ApplyStencils(std::span<const Stencil> stencils, const T* data, int64_t channels, int64_t step,
                   const Store& store) {
  int64_t first = 0;
  const auto take = [&]<int kChannels>() {
    for (; first + kChannels <= channels; first += kChannels) {
      for (int64_t i = 0; i < std::ssize(stencils); ++i) {
        const auto values = stencils[i].Apply<kChannels>(data + first * step, step);
#pragma GCC unroll 8
        for (int c = 0; c < kChannels; ++c) store(i, first + c, values[c]);
      }
    }
  };
  take.template operator()<8>();
  take.template operator()<3>();
  take.template operator()<1>();
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_INTERPOLATION_H_
