#include "ops/onnx/files/type_writer.h"

#include <optional>
#include <string>

#include "opforge/interop/onnx_conventions.h"

namespace opforge::onnx {

TypeWriter::Spelling TypeWriter::Spell(const Dim& dim) {
  if (const auto found = spelt_.find(dim); found != spelt_.end()) return found->second;
  DimNames names;
  dims::CollectNames(dim, names);
  bool is_invented = false;
  for (const std::string& name : names) {
    if (!IsGeneratedName(name)) continue;
    is_invented = true;
    renumbered_.try_emplace(name, *Dim::Named(absl::StrCat("unknown__", renumbered_.size())));
  }
  std::string text =
      (is_invented ? dims::Substitute(dim, renumbered_).value_or(dim) : dim).ToString();
  if (spellings_ != nullptr && spellings_->contains(text)) {
    const auto* original = spellings_->at(text).As<std::string>();
    is_invented = original == nullptr || original->empty();
    if (!is_invented) text = *original;
  }
  return spelt_[dim] = {arena_.Keep(text), is_invented};
}

void TypeWriter::Update(const Dim& dim, onnx_TensorShapeProto_Dimension* proto, bool was_declared) {
  if (dim.is_unknown()) return;
  if (dim.is_number()) return onnx_TensorShapeProto_Dimension_set_dim_value(proto, dim.number());
  const Spelling spelling = Spell(dim);
  if (was_declared) {
    const std::string_view declared = View(onnx_TensorShapeProto_Dimension_dim_param(proto));
    if (spelling.is_invented || declared == spelling.text) return;
    if (!declared.empty() && Dim::Parse(declared).value_or(Dim::Unknown()) == dim) return;
  }
  onnx_TensorShapeProto_Dimension_set_dim_param(proto, Upb(spelling.text));
}

void TypeWriter::Update(const TypeNode& type, onnx_TypeProto* proto) {
  if (const auto* sequence = type.As<SequenceType>()) {
    auto* holder = onnx_TypeProto_mutable_sequence_type(proto, arena_);
    return Update(*sequence->element(), onnx_TypeProto_Sequence_mutable_elem_type(holder, arena_));
  }
  if (const auto* optional = type.As<OptionalType>()) {
    auto* holder = onnx_TypeProto_mutable_optional_type(proto, arena_);
    return Update(*optional->element(), onnx_TypeProto_Optional_mutable_elem_type(holder, arena_));
  }
  const std::optional<DType> dtype = DTypeOfTensor(&type);
  if (!dtype) return;
  onnx_TypeProto_Tensor* message = onnx_TypeProto_mutable_tensor_type(proto, arena_);
  onnx_TypeProto_Tensor_set_elem_type(message, CodeOf(*dtype));
  const auto* tensor = type.As<TensorType>();
  if (tensor == nullptr) return;
  onnx_TensorShapeProto* shape = onnx_TypeProto_Tensor_mutable_shape(message, arena_);
  const bool was_declared = All(shape, onnx_TensorShapeProto_dim).size() == tensor->shape().size();
  auto** axes = onnx_TensorShapeProto_resize_dim(shape, tensor->rank(), arena_);
  for (const Dim& dim : tensor->shape()) {
    if (!was_declared) *axes = onnx_TensorShapeProto_Dimension_new(arena_);
    Update(dim, *axes++, was_declared);
  }
}

onnx_TypeProto* TypeWriter::Shared(const Type& type) {
  onnx_TypeProto*& proto = shared_[type];
  if (proto == nullptr) Update(*type, proto = onnx_TypeProto_new(arena_));
  return proto;
}

}  // namespace opforge::onnx
