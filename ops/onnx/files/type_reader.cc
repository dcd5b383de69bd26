#include "ops/onnx/files/type_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "opforge/interop/onnx_conventions.h"
#include "opforge/ir/unify.h"

namespace opforge::onnx {
namespace {

// What exporters write for a size that has no name.
bool IsAnonymous(std::string_view text) {
  return text.empty() || text == "?" || text == "None" || text == "-1";
}

template <typename Holder>
absl::StatusOr<Type> ReadHolder(const onnx_TypeProto* element) {
  OPFORGE_ASSIGN_OR_RETURN(Type type, ReadType(element, [](auto...) { return Dim::Unknown(); }));
  absl::StatusOr<Ref<Holder>> holder = Holder::Make(std::move(type));
  return holder.ok() ? Type(*std::move(holder)) : nullptr;
}

}  // namespace

absl::StatusOr<Type> ReadType(const onnx_TypeProto* proto,
                              absl::FunctionRef<Dim(std::string_view text, size_t axis)> named) {
  if (proto == nullptr) return Type();
  if (const auto* sequence = onnx_TypeProto_sequence_type(proto)) {
    return ReadHolder<SequenceType>(onnx_TypeProto_Sequence_elem_type(sequence));
  }
  if (const auto* optional = onnx_TypeProto_optional_type(proto)) {
    return ReadHolder<OptionalType>(onnx_TypeProto_Optional_elem_type(optional));
  }
  const onnx_TypeProto_Tensor* tensor = onnx_TypeProto_tensor_type(proto);
  if (tensor == nullptr || onnx_TypeProto_Tensor_elem_type(tensor) == 0) return Type();
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, DTypeOfCode(onnx_TypeProto_Tensor_elem_type(tensor)));
  if (!onnx_TypeProto_Tensor_has_shape(tensor)) return UnrankedType::Make(dtype);
  std::vector<Dim> shape;
  for (const Dimension* dim : All(onnx_TypeProto_Tensor_shape(tensor), onnx_TensorShapeProto_dim)) {
    const int64_t number = onnx_TensorShapeProto_Dimension_dim_value(dim);
    const bool is_number = onnx_TensorShapeProto_Dimension_has_dim_value(dim) && number >= 0;
    shape.push_back(
        is_number ? Dim(number)
                  : named(View(onnx_TensorShapeProto_Dimension_dim_param(dim)), shape.size()));
  }
  return TensorType::Make(shape, dtype);
}

InputSizes::InputSizes(std::span<const onnx_ValueInfoProto* const> inputs,
                       std::span<const std::string> opaque) {
  std::vector<std::string_view> others;
  for (const onnx_ValueInfoProto* input : inputs) {
    const auto note = [&](std::string_view text, size_t) {
      const absl::StatusOr<Dim> name = Dim::Named(text);
      if (name.ok() && !IsGeneratedName(text)) {
        names_.emplace(text);
        by_text_.emplace(text, *name);
      } else if (!IsAnonymous(text)) {
        others.push_back(text);
      }
      return Dim::Unknown();
    };
    ReadType(onnx_ValueInfoProto_type(input), note).IgnoreError();  // OfInput will report it.
  }
  for (const std::string_view text : others) {
    if (by_text_.contains(text)) continue;
    const Dim dim = std::ranges::count(opaque, text) == 0 ? Expression(text) : Dim::Unknown();
    by_text_.emplace(text, dim.is_symbolic() ? dim : Invent(text, text));
  }
}

Dim InputSizes::Expression(std::string_view text) const {
  const Dim dim = Dim::Parse(text).value_or(Dim::Unknown());
  DimNames used;
  dims::CollectNames(dim, used);
  const auto is_input = [&](const std::string& name) { return names_.contains(name); };
  return dim.is_symbolic() && std::ranges::all_of(used, is_input) ? dim : Dim::Unknown();
}

Dim InputSizes::Invent(std::string_view wanted, std::string_view text) {
  std::string base;
  for (const char letter : wanted.substr(0, 100)) {
    if (absl::ascii_isalnum(letter)) {
      base += letter;
    } else if (!base.empty() && base.back() != '_') {
      base += '_';
    }
  }
  if (!Dim::Named(base).ok()) base.insert(0, "size_");
  std::string name = base;
  for (size_t n = spellings_.size(); names_.contains(name) || spellings_.contains(name); ++n) {
    name = absl::StrCat(base, "_", n);
  }
  spellings_.emplace(name, std::string(text));
  return *Dim::Named(name);
}

absl::StatusOr<Type> InputSizes::OfInput(const onnx_ValueInfoProto* input) {
  return ReadType(onnx_ValueInfoProto_type(input), [&](std::string_view text, size_t axis) {
    if (!IsAnonymous(text)) return by_text_.at(text);
    return Invent(absl::StrCat(View(onnx_ValueInfoProto_name(input)), "_dim", axis), "");
  });
}

absl::StatusOr<Type> InputSizes::OfValue(const onnx_ValueInfoProto* value) const {
  return ReadType(onnx_ValueInfoProto_type(value), [&](std::string_view text, size_t) {
    const auto found = by_text_.find(text);
    return found != by_text_.end() ? found->second : Expression(text);
  });
}

absl::StatusOr<Type> FillIn(const Type& inferred, const Type& declared, bool sizes) {
  if (!inferred) return declared;
  const auto* given = declared ? declared->As<TensorType>() : nullptr;
  if (given == nullptr || !UnifyTypes(inferred, declared).ok()) return inferred;
  const auto* tensor = inferred->As<TensorType>();
  if (tensor == nullptr) return declared;
  std::vector<Dim> shape(tensor->shape().begin(), tensor->shape().end());
  for (size_t i = 0; i < shape.size(); ++i) {
    const bool is_open = shape[i].is_unknown() || IsGeneratedName(shape[i].name());
    if (sizes && is_open && given->shape()[i].is_number()) shape[i] = given->shape()[i];
  }
  if (std::ranges::equal(shape, tensor->shape())) return inferred;
  return TensorType::Make(shape, tensor->dtype());
}

}  // namespace opforge::onnx
