#include "python/src/literals.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "opforge/core/dtype_dispatch.h"
#include "opforge/core/limits.h"
#include "opforge/core/storage_dtypes.h"
#include "python/src/arrays.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

// Holds every value of every dtype exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

Number Load(const Tensor& tensor, int64_t index) {
  if (!IsReal(tensor.dtype())) Raise(WrongKindError(tensor.dtype(), " is not a real number"));
  if (IsStoredOnly(tensor.dtype())) {
    return DecodeStored(tensor.dtype(), tensor.data<uint8_t>()[index]);
  }
  return DispatchDType(tensor.dtype(), [&]<typename T>() -> Number {
    if constexpr (std::is_same_v<T, bool>) {
      return tensor.data<uint8_t>()[index] != 0 ? 1 : 0;  // A user may have written any byte.
    } else if constexpr (std::is_arithmetic_v<T>) {
      return tensor.data<T>()[index];
    } else {
      return T::ToFloat(tensor.data<typename T::Bits>()[index]);
    }
  });
}

// Rounds to odd, so that rounding again to a narrower float gives what rounding once would.
float ToOddFloat(Number number) {
  const auto nearest = static_cast<float>(number);
  if (nearest == number || !std::isfinite(nearest) || (std::bit_cast<uint32_t>(nearest) & 1) != 0) {
    return nearest;
  }
  return std::nextafter(nearest, number > nearest ? INFINITY : -INFINITY);
}

// Returns whether the dtype can hold the number.
bool Store(const Tensor& tensor, int64_t index, Number number) {
  const DType dtype = tensor.dtype();
  if (!IsReal(dtype)) return false;
  if (IsStoredOnly(dtype)) {
    tensor.mutable_data<uint8_t>()[index] = EncodeStored(dtype, static_cast<double>(number));
    const Number stored = Load(tensor, index);
    if (KindOf(dtype) != DTypeKind::kFloat) return stored == number;
    if (std::isnan(number)) return std::isnan(stored);
    return number >= LowestStored(dtype) && number <= HighestStored(dtype);
  }
  return DispatchDType(dtype, [&]<typename T>() {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(number >= Limits::min() && number <= Limits::max())) return false;
      return (tensor.mutable_data<T>()[index] = static_cast<T>(number)) == number;
    } else {
      if constexpr (std::is_floating_point_v<T>) {
        tensor.mutable_data<T>()[index] = static_cast<T>(number);
      } else {
        tensor.mutable_data<typename T::Bits>()[index] = T::FromFloat(ToOddFloat(number));
      }
      const Number stored = Load(tensor, index);
      return std::isinf(number) ? stored == number : std::isfinite(stored) || std::isnan(number);
    }
  });
}

nb::object NumberToPython(Number number, DTypeKind kind) {
  if (kind == DTypeKind::kBool) return nb::bool_(number != 0);
  if (kind == DTypeKind::kFloat || number < INT64_MIN || number > UINT64_MAX) {
    return nb::float_(static_cast<double>(number));
  }
  return number < 0 ? nb::int_(static_cast<int64_t>(number))
                    : nb::int_(static_cast<uint64_t>(number));
}

[[noreturn]] void RefuseNumber(nb::handle number, DType dtype, const Place& place) {
  RefuseValue(place, absl::StrCat("made of numbers that ", dtype, " can hold"), number);
}

template <typename Source>
Tensor Fill(std::span<const int64_t> shape, DType dtype, DTypeKind source_kind, const Place& place,
            const Source& source) {
  Tensor tensor = ValueOrRaiseAt(place, Tensor::Allocate(shape, dtype));
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (!Store(tensor, i, source(i))) {
      RefuseNumber(NumberToPython(source(i), source_kind), dtype, place);
    }
  }
  return tensor;
}

// Flattens a nested list. Its first elements give the shape, which all others must have too.
class LiteralReader {
 public:
  LiteralReader(nb::handle root, const Place& place) : root_(root), place_(place) {}

  // `asked` is a dtype that the caller named, and `implied` one that a context suggests.
  Tensor Read(std::optional<DType> asked, std::optional<DType> implied) {
    Add(root_, 0, place_);
    if (!arrays_.empty()) return Stacked();
    if (!asked && other_dtype_) {
      Raise(WrongKindError(place_.ToString(), " holds arrays of both ", *array_dtype_, " and ",
                           *other_dtype_, "; give them one dtype"));
    }
    if (array_dtype_) implied = array_dtype_;
    const bool has_floats = kind_ == DTypeKind::kFloat;
    if (!asked && implied && has_floats && KindOf(*implied) != DTypeKind::kFloat) {
      RefuseKind(place_, absl::StrCat("free of floats, as its dtype is ", *implied), root_);
    }
    DType natural = kind_ == DTypeKind::kBool ? DType::kBool : DType::kInt32;
    if (numbers_.empty() || has_floats) natural = DType::kFloat32;
    return Fill(shape_, asked.value_or(implied.value_or(natural)), kind_, place_,
                [&](int64_t i) { return numbers_[i]; });
  }

 private:
  void Add(nb::handle value, size_t depth, const Place& place) {
    if (IsNumber(value) && IsBareNumber(value)) {
      EndShape(depth);
      UnpackArrays();
      AddNumber(value, place);
    } else if (IsArray(value)) {
      Tensor array = ToTensor(value, nullptr, place);
      for (const int64_t extent : array.shape()) MatchExtent(depth++, extent);
      EndShape(depth);
      if (array_dtype_.value_or(array.dtype()) != array.dtype()) other_dtype_ = array.dtype();
      if (!array_dtype_) array_dtype_ = array.dtype();
      arrays_.push_back(std::move(array));
      if (other_dtype_ || !numbers_.empty()) UnpackArrays();
    } else if (IsList(value)) {
      const nb::tuple items = ToItems(value, place);
      MatchExtent(depth, static_cast<int64_t>(items.size()));
      if (items.empty()) EndShape(depth + 1);
      for (size_t i = 0; i < items.size(); ++i) Add(items[i], depth + 1, place.Element(i));
    } else {
      RefuseKind(place, "an array, a number or a nested list of numbers", value);
    }
  }

  void UnpackArrays() {
    for (const Tensor& array : arrays_) {
      kind_ = std::max(kind_, KindOf(array.dtype()));
      for (int64_t i = 0; i < array.size(); ++i) numbers_.push_back(Load(array, i));
    }
    arrays_.clear();
  }

  Tensor Stacked() const {
    const Tensor result = ValueOrRaiseAt(place_, Tensor::Allocate(shape_, arrays_[0].dtype()));
    char* next = result.mutable_data<char>();
    for (const Tensor& array : arrays_) {
      next = std::copy_n(array.data<char>(), array.size() * SizeOf(array.dtype()), next);
    }
    // Strings are views of what their arrays hold, until they are copied.
    return result.dtype() == DType::kString ? ValueOrRaiseAt(place_, result.Copy()) : result;
  }

  void AddNumber(nb::handle value, const Place& place) {
    PyObject* object = value.ptr();
    if (PyFloat_Check(object)) {
      kind_ = DTypeKind::kFloat;
      numbers_.push_back(PyFloat_AS_DOUBLE(object));
      return;
    }
    if (!PyBool_Check(object)) kind_ = std::max(kind_, DTypeKind::kInt);
    int overflow = 0;
    Number number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow != 0) number = PyLong_AsUnsignedLongLong(object);
    if (overflow != 0 && PyErr_Occurred() != nullptr) {
      PyErr_Clear();
      number = PyLong_AsDouble(object);
      if (PyErr_Occurred() != nullptr) {
        PyErr_Clear();
        RefuseNumber(value, DType::kFloat64, place);
      }
      // Rounding must not bring it back into the range of int64.
      if (number == INT64_MIN) number -= 1;
    }
    numbers_.push_back(number);
  }

  void MatchExtent(size_t depth, int64_t extent) {
    if (has_shape_) {
      if (depth >= shape_.size() || shape_[depth] != extent) RefuseRagged();
    } else if (depth == kMaxRank) {
      Raise(ValueError(place_.ToString(), " has more than ", kMaxRank, " dimensions"));
    } else {
      shape_.push_back(extent);
    }
  }

  void EndShape(size_t depth) {
    if (depth != shape_.size()) RefuseRagged();
    if (std::exchange(has_shape_, true)) return;
    // Fails now, not when memory is full, for a list that holds the same list over and over.
    const Ref<TensorType> type = ValueOrRaiseAt(place_, TensorType::Make(shape_, DType::kFloat64));
    const size_t count = ValueOrRaiseAt(place_, ByteSizeOf(*type)) / sizeof(double);
    numbers_.reserve(std::min(count, numbers_.max_size()));
  }

  [[noreturn]] void RefuseRagged() const {
    RefuseValue(place_, "a list whose rows have one length", root_);
  }

  nb::handle root_;
  const Place& place_;
  std::vector<int64_t> shape_;
  bool has_shape_ = false;
  DTypeKind kind_ = DTypeKind::kBool;
  std::vector<Number> numbers_;
  // They stay whole for as long as the list holds nothing but arrays of one dtype.
  std::vector<Tensor> arrays_;
  std::optional<DType> array_dtype_;
  std::optional<DType> other_dtype_;
};

nb::object ElementToPython(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::kString) return ToStr(tensor.strings()[index]);
  if (IsReal(tensor.dtype())) return NumberToPython(Load(tensor, index), KindOf(tensor.dtype()));
  const std::complex<double> number = tensor.dtype() == DType::kComplex64
                                          ? tensor.data<std::complex<float>>()[index]
                                          : tensor.data<std::complex<double>>()[index];
  return Own(PyComplex_FromDoubles(number.real(), number.imag()));
}

nb::object RowsOf(const Tensor& tensor, int axis, int64_t& next) {
  if (axis == tensor.rank()) return ElementToPython(tensor, next++);
  nb::object rows = Own(PyList_New(tensor.dim(axis)));
  for (int64_t i = 0; i < tensor.dim(axis); ++i) {
    PyList_SET_ITEM(rows.ptr(), i, RowsOf(tensor, axis + 1, next).release().ptr());
  }
  return rows;
}

}  // namespace

Tensor FromLiteral(nb::handle value, std::optional<DType> dtype, const Place& place) {
  return LiteralReader(value, place).Read(dtype, std::nullopt);
}

Tensor FromBareLiteral(nb::handle value, DType dtype, const Place& place) {
  if (!IsReal(dtype)) return ToTensor(value, TensorType::Scalar(dtype).get(), place);
  return LiteralReader(value, place).Read(std::nullopt, dtype);
}

Tensor Cast(const Tensor& tensor, DType dtype, const Place& place) {
  if (!IsReal(tensor.dtype())) {
    Raise(WrongKindError(place.ToString(), " is of ", tensor.dtype(), ", not ", dtype));
  }
  return Fill(tensor.shape(), dtype, KindOf(tensor.dtype()), place,
              [&](int64_t i) { return Load(tensor, i); });
}

nb::object ToLiteral(const Tensor& tensor) {
  int64_t next = 0;
  return RowsOf(tensor, 0, next);
}

}  // namespace opforge::python
