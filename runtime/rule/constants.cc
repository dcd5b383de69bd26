// The elements of tensors: reading them with value(), and writing them with const().

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "opforge/core/dtype.h"
#include "opforge/core/dtype_dispatch.h"
#include "opforge/core/storage_dtypes.h"
#include "opforge/core/tensor.h"
#include "opforge/ir/builder.h"
#include "opforge/ir/expr.h"
#include "opforge/rule/body.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"
#include "opforge/rule/run.h"
#include "opforge/rule/tensors.h"

namespace opforge::rule {
namespace {

// Gives every real dtype the interface of the narrow floats.
template <typename T>
struct Native {
  using Bits = T;
  T ToFloat(T value) const { return value; }
  T FromFloat(double value) const { return static_cast<T>(value); }
};

struct StoredOnly {
  using Bits = uint8_t;
  double ToFloat(uint8_t bits) const { return DecodeStored(dtype, bits); }
  uint8_t FromFloat(double value) const { return EncodeStored(dtype, value); }
  DType dtype;
};

template <typename Body>
auto Dispatch(DType dtype, Body body) {
  if (!IsReal(dtype)) Fault("elements of dtype {} are not numbers", {dtype});
  if (IsStoredOnly(dtype)) return body(StoredOnly{dtype});
  return DispatchDType(dtype, [&]<typename T>() {
    return body(std::conditional_t<std::is_arithmetic_v<T>, Native<T>, T>());
  });
}

template <typename To, typename From>
To Widened(From element) {
  if constexpr (std::is_same_v<To, Int> && std::is_floating_point_v<From>) {
    if (element != std::trunc(element)) Fault("{} is not an integer", {double{element}});
    return Trunc(element);
  } else if constexpr (std::is_same_v<To, Int> && std::is_same_v<From, uint64_t>) {
    return std::in_range<Int>(element) ? static_cast<Int>(element) : Overflow();
  } else {
    return static_cast<To>(element);
  }
}

template <typename T, typename Convert>
Optional<List<T>> Numbers(Tensor tensor, Convert convert) {
  Read(tensor);
  const opforge::Tensor* value = ValueOf(tensor);
  if (value == nullptr) return {};
  return Some(Dispatch(value->dtype(), [&]<typename Format>(Format format) {
    using Bits = typename Format::Bits;
    return Converted<T>(List<Bits>{static_cast<const Bits*>(value->data<void>()), value->size()},
                        [&](Bits bits) { return convert(format.ToFloat(bits)); });
  }));
}

template <typename Format>
typename Format::Bits Narrowed(Format format, const Item& number, DType dtype) {
  using Bits = typename Format::Bits;
  const bool is_float = number.kind == Item::Kind::kFloat;
  const Int whole =
      number.kind == Item::Kind::kDim ? Known(Dim(number.number)) : (is_float ? 0 : number.number);
  const double real = is_float ? number.real : ToFloat(whole);
  if (KindOf(dtype) == DTypeKind::kFloat) return format.FromFloat(real);
  const Int value = is_float && real == std::trunc(real) ? Trunc(real) : whole;
  const Bits bits = IsStoredOnly(dtype) ? format.FromFloat(real) : static_cast<Bits>(value);
  if (ToFloat(value) != real || static_cast<Int>(format.ToFloat(bits)) != value ||
      (value < 0 && KindOf(dtype) != DTypeKind::kInt)) {
    Fault("a constant of dtype {} cannot hold {}", {dtype, number});
  }
  return bits;
}

template <typename Numbers>
opforge::Tensor Filled(const Numbers& numbers, std::span<const int64_t> shape, DType dtype) {
  const opforge::Tensor tensor = OrFault(opforge::Tensor::Allocate(shape, dtype));
  Dispatch(dtype, [&]<typename Format>(Format format) {
    auto* next = static_cast<typename Format::Bits*>(tensor.mutable_data<void>());
    for (const auto& number : numbers) *next++ = Narrowed(format, Item(number), dtype);
  });
  return tensor;
}

void Flatten(const Item& value, std::span<const int64_t> shape, Vector<Item>& numbers) {
  Steps(1);
  if (shape.empty() && !value.is_sequence()) return numbers.Append(value);
  if (shape.empty() || value.number != shape[0]) Fault("the lists of a constant differ in length");
  for (Int i = 0; i < value.number; ++i) Flatten(value[i], shape.subspan(1), numbers);
}

}  // namespace

Optional<List<Int>> IntValue(Tensor tensor) {
  return Numbers<Int>(tensor, [](auto number) { return Widened<Int>(number); });
}

Optional<List<double>> FloatValue(Tensor tensor) {
  return Numbers<double>(tensor, [](auto number) { return Widened<double>(number); });
}

Optional<List<Dim>> NumbersAsDims(Tensor tensor) {
  return Numbers<Dim>(tensor, []<typename T>(T number) {
    const bool fits = !std::is_same_v<T, uint64_t> || static_cast<Int>(number) >= 0;
    return fits ? ToDim(static_cast<Int>(number)) : kUnknown;
  });
}

double RoundedTo(DType dtype, double number) {
  return Dispatch(dtype,
                  [&](auto format) -> double { return format.ToFloat(format.FromFloat(number)); });
}

opforge::Tensor TensorOf(List<Int> numbers, const TensorType& type) {
  return Filled(numbers, type.extents(), type.dtype());
}

opforge::Tensor TensorOf(List<double> numbers, const TensorType& type) {
  return Filled(numbers, type.extents(), type.dtype());
}

Tensor MakeConstant(Item value, DType dtype) {
  std::vector<int64_t> shape;
  for (Item inner = value; inner.is_sequence(); inner = inner.number > 0 ? inner[0] : None{}) {
    shape.push_back(inner.number);
  }
  Vector<Item> numbers;
  Flatten(value, shape, numbers);
  const auto is_named = [](const Item& number) {
    return number.kind == Item::Kind::kDim && Owned(Dim(number.number)).is_symbolic();
  };
  const OpDescriptor* op = Run::Current().op();
  if (op != nullptr && std::any_of(numbers.begin(), numbers.end(), is_named)) {
    std::vector<opforge::Dim> dims;
    for (const Item& number : numbers) dims.push_back(Owned(Dim(number.number)));
    return OperandOf(OrFault(BuildDims(Op::Find(op->name)->op_set(), dims, shape, dtype)));
  }
  return OperandOf(Constant::Make(Filled(numbers, shape, dtype)));
}

}  // namespace opforge::rule
