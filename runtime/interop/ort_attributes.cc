// The parts of ort::Api that read a node's attributes. The runtime offers them in one way while it
// infers shapes, and in another when it makes a kernel.

#include <utility>

#include "opforge/core/errors.h"
#include "opforge/core/value.h"
#include "opforge/interop/onnx_conventions.h"
#include "runtime/interop/ort.h"

namespace opforge::ort {
namespace {

Value Widened(int64_t number) { return number; }
Value Widened(float number) { return onnx::AsWritten(number); }

template <typename Number>
Value ListOf(const std::vector<Number>& numbers) {
  Value::List list;
  for (const Number number : numbers) list.push_back(Widened(number));
  return list;
}

template <typename Read>
absl::StatusOr<Attrs> Collect(const Op& op, Read read) {
  if (op.attrs_type() == nullptr) return Attrs();
  AttrsBuilder fields(*op.attrs_type());
  absl::StatusOr<Attrs> attrs = [&]() -> absl::StatusOr<Attrs> {
    for (const Field& field : fields.type().fields) {
      OPFORGE_ASSIGN_OR_RETURN(std::optional<Value> value, read(field));
      if (value) OPFORGE_RETURN_IF_ERROR(onnx::SetField(field.name, *std::move(value), fields));
    }
    fields.Reset(op.unused_fields());
    return std::move(fields).Finish();
  }();
  return attrs.ok() ? attrs : Annotate(attrs.status(), op.name() + ": ");
}

}  // namespace

absl::StatusOr<Value> Api::Own(OrtValue* value) const {
  absl::StatusOr<Tensor> tensor = Read(value);
  if (tensor.ok()) tensor = tensor->Copy();
  api_->ReleaseValue(value);
  return tensor;
}

// An attribute can only be asked for as some type, so each is tried. Then one of the wrong type is
// refused, and not taken for absent.
absl::StatusOr<std::optional<Value>> Api::Attribute(const Field& field,
                                                    const OrtKernelInfo* node) const {
  const char* name = field.name;
  const auto is = [&](OrtStatus* status) { return Check(status).ok(); };
  size_t size = 0;
  if (field.name == onnx::kNumResultsField && is(api_->KernelInfo_GetOutputCount(node, &size))) {
    return static_cast<int64_t>(size);
  }
  if (int64_t number = 0; is(api_->KernelInfoGetAttribute_int64(node, name, &number)))
    return number;
  if (float number = 0; is(api_->KernelInfoGetAttribute_float(node, name, &number))) {
    return Widened(number);
  }
  if (is(api_->KernelInfoGetAttribute_string(node, name, nullptr, &size))) {
    std::string text(size, '\0');
    OPFORGE_RETURN_IF_ERROR(
        Check(api_->KernelInfoGetAttribute_string(node, name, text.data(), &size)));
    text.pop_back();
    return text;
  }
  OrtAllocator* allocator = nullptr;
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetAllocatorWithDefaultOptions(&allocator)));
  if (OrtValue* value = nullptr;
      is(api_->KernelInfoGetAttribute_tensor(node, name, allocator, &value))) {
    return Own(value);
  }
  if (is(api_->KernelInfoGetAttributeArray_float(node, name, nullptr, &size)) && size > 0) {
    std::vector<float> numbers(size);
    OPFORGE_RETURN_IF_ERROR(
        Check(api_->KernelInfoGetAttributeArray_float(node, name, numbers.data(), &size)));
    return ListOf(numbers);
  }
  const bool has_floats = is(api_->KernelInfoGetAttributeArray_float(node, name, nullptr, &size));
  if (is(api_->KernelInfoGetAttributeArray_int64(node, name, nullptr, &size)) && size > 0) {
    std::vector<int64_t> numbers(size);
    OPFORGE_RETURN_IF_ERROR(
        Check(api_->KernelInfoGetAttributeArray_int64(node, name, numbers.data(), &size)));
    return ListOf(numbers);
  }
  const bool is_empty =
      has_floats || is(api_->KernelInfoGetAttributeArray_int64(node, name, nullptr, &size));
  return is_empty ? std::optional<Value>(Value::List()) : std::nullopt;
}

absl::StatusOr<std::optional<Value>> Api::Attribute(const Field& field,
                                                    const OrtShapeInferContext* node) const {
  const OrtOpAttr* attribute = nullptr;
  if (!Check(api_->ShapeInferContext_GetAttribute(node, field.name, &attribute)).ok() ||
      attribute == nullptr) {
    return std::nullopt;
  }
  OrtOpAttrType type{};
  OPFORGE_RETURN_IF_ERROR(Check(api_->OpAttr_GetType(attribute, &type)));
  if (type == ORT_OP_ATTR_TENSOR) {
    OrtValue* value = nullptr;
    OPFORGE_RETURN_IF_ERROR(Check(api_->OpAttr_GetTensorAttributeAsOrtValue(attribute, &value)));
    return Own(value);
  }
  const auto read = [&]<typename Item>(Item) -> absl::StatusOr<std::vector<Item>> {
    size_t bytes = 0;
    // Without room, the call fails but tells the size.
    Check(api_->ReadOpAttr(attribute, type, nullptr, 0, &bytes)).IgnoreError();
    std::vector<Item> items(bytes / sizeof(Item));
    if (bytes != 0)
      OPFORGE_RETURN_IF_ERROR(
          Check(api_->ReadOpAttr(attribute, type, items.data(), bytes, &bytes)));
    return items;
  };
  if (type == ORT_OP_ATTR_INT || type == ORT_OP_ATTR_INTS) {
    OPFORGE_ASSIGN_OR_RETURN(const std::vector<int64_t> numbers, read(int64_t{}));
    return type == ORT_OP_ATTR_INT ? Widened(numbers.at(0)) : ListOf(numbers);
  }
  if (type == ORT_OP_ATTR_FLOAT || type == ORT_OP_ATTR_FLOATS) {
    OPFORGE_ASSIGN_OR_RETURN(const std::vector<float> numbers, read(float{}));
    return type == ORT_OP_ATTR_FLOAT ? Widened(numbers.at(0)) : ListOf(numbers);
  }
  if (type != ORT_OP_ATTR_STRING) return ValueError(field.name, " is of the wrong type");
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<char> text, read(char{}));
  return std::string(text.begin(), text.end());
}

absl::StatusOr<Attrs> Api::AttrsOf(const Op& op, const OrtKernelInfo* node) const {
  return Collect(op, [&](const Field& field) { return Attribute(field, node); });
}

absl::StatusOr<Attrs> Api::AttrsOf(const Op& op, const OrtShapeInferContext* node) const {
  return Collect(op, [&](const Field& field) { return Attribute(field, node); });
}

}  // namespace opforge::ort
