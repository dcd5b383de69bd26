#include "opforge/interop/onnx_conventions.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/strip.h"
#include "opforge/core/errors.h"
#include "opforge/core/reflection.h"

namespace opforge::onnx {
namespace {

// From code 1 on.
constexpr DType kByCode[] = {
    DType::kFloat32,      DType::kUInt8,          DType::kInt8,         DType::kUInt16,
    DType::kInt16,        DType::kInt32,          DType::kInt64,        DType::kString,
    DType::kBool,         DType::kFloat16,        DType::kFloat64,      DType::kUInt32,
    DType::kUInt64,       DType::kComplex64,      DType::kComplex128,   DType::kBFloat16,
    DType::kFloat8E4M3Fn, DType::kFloat8E4M3Fnuz, DType::kFloat8E5M2,   DType::kFloat8E5M2Fnuz,
    DType::kUInt4,        DType::kInt4,           DType::kFloat4E2M1Fn, DType::kFloat8E8M0Fnu,
    DType::kUInt2,        DType::kInt2,           DType::kFloat6E2M3Fn, DType::kFloat6E3M2Fn};
static_assert(std::size(kByCode) == kNumDTypes);

absl::Status Adapt(ValueKind kind, Value& value) {
  if (const auto* items = value.As<Value::List>()) {
    Value::List list = *items;
    for (Value& item : list) OPFORGE_RETURN_IF_ERROR(Adapt(kind, item));
    value = std::move(list);
  } else if (const auto* code = value.As<int64_t>(); code && kind == ValueKind::kDType) {
    OPFORGE_ASSIGN_OR_RETURN(value, DTypeOfCode(*code));
  } else if (const auto* flag = value.As<int64_t>(); flag && kind == ValueKind::kBool) {
    value = *flag != 0;
  } else if (const auto* text = value.As<std::string>(); text && kind == ValueKind::kBytes) {
    value = Bytes{*text};
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view DomainOf(const OpSetDescriptor& op_set) {
  return op_set.onnx_domain != nullptr ? op_set.onnx_domain : op_set.name;
}

std::string_view OpTypeOf(const Op& op) {
  std::string_view rest = op.name();
  const bool has_prefix =
      absl::ConsumePrefix(&rest, op.op_set()->name) && absl::ConsumePrefix(&rest, ".");
  return has_prefix ? rest : op.name();
}

int32_t CodeOf(DType dtype) {
  return static_cast<int32_t>(std::ranges::find(kByCode, dtype) - kByCode) + 1;
}

absl::StatusOr<DType> DTypeOfCode(int64_t code) {
  if (code < 1 || code > kNumDTypes) return ValueError("ONNX has no dtype with the code ", code);
  return kByCode[code - 1];
}

double AsWritten(float number) {
  char text[32];
  double wide = number;
  std::from_chars(text, std::to_chars(text, std::end(text), number).ptr, wide);
  return static_cast<float>(wide) == number ? wide : number;
}

absl::Status SetField(std::string_view name, Value value, AttrsBuilder& fields) {
  OPFORGE_ASSIGN_OR_RETURN(const int index, FieldIndex(fields.type(), name));
  const ValueType& type = *fields.type().fields[index].type;
  const ValueKind kind = Innermost(type).kind;
  // Code 0 is how a node leaves a dtype open.
  if (kind == ValueKind::kDType && type.kind == ValueKind::kOptional && value == Value(0)) {
    return absl::OkStatus();
  }
  absl::Status status;
  if (kind == ValueKind::kDType || kind == ValueKind::kBool || kind == ValueKind::kBytes) {
    status = Adapt(kind, value);
  }
  if (status.ok()) status = WriteValue(type, value, fields.Mutable(index));
  return status.ok() ? status : Annotate(status, absl::StrCat("the attribute ", name, ": "));
}

int64_t PackedSize(int64_t count, DType dtype) {
  return count / 8 * BitsOf(dtype) + (count % 8 * BitsOf(dtype) + 7) / 8;
}

void Pack(const Tensor& tensor, void* packed) {
  const int bits = BitsOf(tensor.dtype());
  char* to = static_cast<char*>(packed);
  uint32_t waiting = 0;
  int held = 0;
  for (const char element : tensor.bytes()) {
    waiting |= (element & ((1 << bits) - 1)) << std::exchange(held, held + bits);
    if (held < 8) continue;
    *to++ = static_cast<char>(std::exchange(waiting, waiting >> 8));
    held -= 8;
  }
  if (held > 0) *to = static_cast<char>(waiting);
}

absl::StatusOr<Tensor> Unpack(const void* packed, Ref<TensorType> type) {
  const int bits = BitsOf(type->dtype());
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(std::move(type)));
  const auto* from = static_cast<const uint8_t*>(packed);
  uint8_t* const to = tensor.mutable_data<uint8_t>();
  uint32_t waiting = 0;
  for (int64_t i = 0, held = 0, size = tensor.size(); i < size; ++i, held -= bits) {
    if (held < bits) waiting |= *from++ << std::exchange(held, held + 8);
    to[i] = waiting & ((1 << bits) - 1);
    waiting >>= bits;
  }
  return tensor;
}

}  // namespace opforge::onnx
