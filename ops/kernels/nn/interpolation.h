// Reading data between its elements.
//
//   Stencil stencil;
//   stencil.Extend(ClampInside(LinearTaps(y), height), height);
//   stencil.Extend(ClampInside(LinearTaps(x), width), width);
//   double value = stencil.Apply(plane);

#ifndef OPFORGE_OPS_KERNELS_NN_INTERPOLATION_H_
#define OPFORGE_OPS_KERNELS_NN_INTERPOLATION_H_

#include <array>
#include <cstdint>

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
    if (weight != 0) taps_[size_++] = {index, weight};
  }

  int size() const { return size_; }
  const Tap* begin() const { return taps_.data(); }
  const Tap* end() const { return taps_.data() + size_; }

 private:
  std::array<Tap, 4> taps_{};
  int size_ = 0;
};

// The floor of any `position`. One that is huge or NaN becomes an index far outside every axis.
int64_t FloorIndex(double position);

// The indices of these may lie outside the data, until one of the functions below is applied.
Taps SingleTap(int64_t index);
Taps LinearTaps(double position);
// Keys' cubic convolution, whose slope at a distance of one element is `alpha`.
Taps CubicTaps(double position, double alpha);

// The weight that it gives an element at a distance from 0 to 2.
double CubicWeight(double distance, double alpha);

// Reads the nearest edge for indices outside [0, extent), which must not be empty.
Taps ClampInside(const Taps& taps, int64_t extent);
// Reads zero for them.
Taps DropOutside(const Taps& taps, int64_t extent);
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
  void Extend(const Taps& taps, int64_t extent);
  // Makes Apply give zero.
  void Clear() { size_ = 0; }

  template <typename T>
  double Apply(const T* data) const {
    double sum = 0;
    for (int i = 0; i < size_; ++i)
      sum += taps_[i].weight * static_cast<double>(data[taps_[i].index]);
    return sum;
  }

 private:
  std::array<Tap, 64> taps_;
  int size_;
};

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_INTERPOLATION_H_
