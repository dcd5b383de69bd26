// The elements of tensors: reading them with value(), and writing them with const().

#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "opforge/core/dtype.h"
#include "opforge/core/narrow_float.h"
#include "opforge/core/tensor.h"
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

// Gives a dtype that C++ has the interface of the narrow floats.
template <typename T>
struct Native {
  using Bits = T;
  static T ToFloat(T value) { return value; }
};

template <typename Body>
auto Dispatch(DType dtype, Body body) {
  switch (dtype) {
    case DType::kBool:
      return body.template operator()<Native<bool>>();
    case DType::kInt8:
      return body.template operator()<Native<int8_t>>();
    case DType::kInt16:
      return body.template operator()<Native<int16_t>>();
    case DType::kInt32:
      return body.template operator()<Native<int32_t>>();
    case DType::kInt64:
      return body.template operator()<Native<int64_t>>();
    case DType::kUInt8:
      return body.template operator()<Native<uint8_t>>();
    case DType::kUInt16:
      return body.template operator()<Native<uint16_t>>();
    case DType::kUInt32:
      return body.template operator()<Native<uint32_t>>();
    case DType::kUInt64:
      return body.template operator()<Native<uint64_t>>();
    case DType::kFloat32:
      return body.template operator()<Native<float>>();
    case DType::kFloat64:
      return body.template operator()<Native<double>>();
    default:
      return DispatchNarrowFloat(dtype, body);
  }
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

template <typename T>
Optional<List<T>> Elements(Tensor tensor) {
  Read(tensor);
  const opforge::Tensor* value = ValueOf(tensor);
  if (value == nullptr) return {};
  return Some(Dispatch(value->dtype(), [value]<typename Format>() {
    using Bits = typename Format::Bits;
    return Converted<T>(List<Bits>{value->data<Bits>(), value->size()},
                        [](Bits bits) { return Widened<T>(Format::ToFloat(bits)); });
  }));
}

template <typename Format>
typename Format::Bits Narrowed(const Item& number, DType dtype) {
  using Bits = typename Format::Bits;
  const bool is_float = number.kind == Item::Kind::kFloat;
  const Int whole =
      number.kind == Item::Kind::kDim ? Known(Dim(number.number)) : (is_float ? 0 : number.number);
  const double real = is_float ? number.real : ToFloat(whole);
  if constexpr (!std::is_same_v<Format, Native<Bits>>) {
    return Format::FromFloat(static_cast<float>(real));
  } else if constexpr (std::is_floating_point_v<Bits>) {
    return static_cast<Bits>(real);
  } else {
    const Int value = is_float && real == std::trunc(real) ? Trunc(real) : whole;
    if (ToFloat(value) != real || static_cast<Int>(static_cast<Bits>(value)) != value ||
        (value < 0 && std::is_unsigned_v<Bits>)) {
      Fault("a constant of dtype {} cannot hold {}", {dtype, number});
    }
    return static_cast<Bits>(value);
  }
}

void Flatten(const Item& value, std::span<const int64_t> shape, Vector<Item>& numbers) {
  Steps(1);
  if (shape.empty() && !value.is_sequence()) return numbers.Append(value);
  if (shape.empty() || value.number != shape[0]) Fault("the lists of a constant differ in length");
  for (Int i = 0; i < value.number; ++i) Flatten(value[i], shape.subspan(1), numbers);
}

}  // namespace

const opforge::Tensor* ValueOf(Tensor tensor) {
  if (tensor->constant != nullptr) return tensor->constant;
  const Run& run = Run::Current();
  if (run.reporter() != nullptr) {
    const bool is_input = tensor->index >= 0 && tensor->parent == nullptr;
    return is_input ? run.reporter()->value(tensor->index) : nullptr;
  }
  if (tensor->expr == nullptr && tensor->parent == nullptr) return nullptr;
  const auto* constant = ExprOf(tensor)->As<Constant>();
  return constant != nullptr ? &constant->data() : nullptr;
}

Optional<List<Int>> IntValue(Tensor tensor) { return Elements<Int>(tensor); }
Optional<List<double>> FloatValue(Tensor tensor) { return Elements<double>(tensor); }

Tensor MakeConstant(Item value, DType dtype) {
  std::vector<int64_t> shape;
  for (Item inner = value; inner.is_sequence(); inner = inner.number > 0 ? inner[0] : None{}) {
    shape.push_back(inner.number);
  }
  Vector<Item> numbers;
  Flatten(value, shape, numbers);
  const opforge::Tensor tensor = OrFault(opforge::Tensor::Allocate(shape, dtype));
  Dispatch(dtype, [&]<typename Format>() {
    auto* next = tensor.mutable_data<typename Format::Bits>();
    for (const Item& number : numbers) *next++ = Narrowed<Format>(number, dtype);
  });
  return OperandOf(Constant::Make(tensor));
}

}  // namespace opforge::rule
