// The parts of ort::Api that convert tensors and types.

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "opforge/core/dim_math.h"
#include "opforge/core/errors.h"
#include "opforge/interop/onnx_conventions.h"
#include "runtime/interop/ort.h"

namespace opforge::ort {
namespace {

// The runtime numbers its dtypes as ONNX does, but for these, which it gained in another order.
constexpr std::pair<DType, int> kOwnCodes[] = {{DType::kUInt2, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2},
                                               {DType::kInt2, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2},
                                               {DType::kFloat8E8M0Fnu, 26}};

absl::StatusOr<DType> DTypeOf(int code) {
  const auto* own = std::ranges::find(kOwnCodes, code, &std::pair<DType, int>::second);
  return own != std::end(kOwnCodes) ? own->first : onnx::DTypeOfCode(code);
}

ONNXTensorElementDataType CodeOf(DType dtype) {
  const auto* own = std::ranges::find(kOwnCodes, dtype, &std::pair<DType, int>::first);
  return static_cast<ONNXTensorElementDataType>(own != std::end(kOwnCodes) ? own->second
                                                                           : onnx::CodeOf(dtype));
}

std::string NameAt(size_t index) { return absl::StrCat("size", index); }

}  // namespace

absl::Status Api::Check(OrtStatus* status) const {
  if (status == nullptr) return absl::OkStatus();
  absl::Status error = ValueError(api_->GetErrorMessage(status));
  api_->ReleaseStatus(status);
  return error;
}

OrtStatus* Api::Report(const absl::Status& status) const {
  if (status.ok()) return nullptr;
  const bool is_callers = absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status);
  return api_->CreateStatus(is_callers ? ORT_INVALID_ARGUMENT : ORT_FAIL,
                            std::string(status.message()).c_str());
}

absl::StatusOr<Type> Api::Read(const OrtTensorTypeAndShapeInfo* info,
                               std::vector<std::string>& texts) const {
  ONNXTensorElementDataType code{};
  size_t rank = 0;
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetTensorElementType(info, &code)));
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetDimensionsCount(info, &rank)));
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, DTypeOf(code));
  std::vector<int64_t> extents(rank);
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetDimensions(info, extents.data(), rank)));
  if (std::ranges::all_of(extents, [](int64_t extent) { return extent >= 0; })) {
    return TensorType::Make(extents, dtype);
  }
  std::vector<const char*> names(rank, "");
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetSymbolicDimensions(info, names.data(), rank)));
  std::vector<Dim> shape(extents.begin(), extents.end());
  for (size_t i = 0; i < rank; ++i) {
    if (extents[i] >= 0) continue;
    const size_t index = std::ranges::find(texts, names[i]) - texts.begin();
    if (*names[i] != '\0' && index == texts.size()) texts.emplace_back(names[i]);
    shape[i] = *names[i] != '\0' ? *Dim::Named(NameAt(index)) : Dim::Unknown();
  }
  return TensorType::Make(shape, dtype);
}

absl::Status Api::Write(const TensorType& type, std::span<const std::string> texts,
                        OrtTensorTypeAndShapeInfo* info) const {
  OPFORGE_RETURN_IF_ERROR(Check(api_->SetTensorElementType(info, CodeOf(type.dtype()))));
  std::vector<int64_t> extents;
  std::vector<std::string> written;
  for (const Dim& dim : type.shape()) {
    extents.push_back(dim.is_number() ? dim.number() : -1);
    std::string& text = written.emplace_back();
    if (dim.is_number()) continue;
    // The runtime takes equal texts for equal sizes, so one that cannot be spelt gets a new name.
    DimNames used;
    dims::CollectNames(dim, used);
    DimBindings spelt;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (dim.name() == NameAt(i)) text = texts[i];
      const Dim parsed = Dim::Parse(texts[i]).value_or(Dim::Unknown());
      if (used.contains(NameAt(i))) spelt.emplace(NameAt(i), parsed);
    }
    const Dim whole = dims::Substitute(dim, spelt).value_or(Dim::Unknown());
    if (text.empty()) text = (whole.is_symbolic() ? whole : dims::NewName()).ToString();
  }
  std::vector<const char*> names;
  names.reserve(written.size());
  for (const std::string& text : written) names.push_back(text.c_str());
  OPFORGE_RETURN_IF_ERROR(Check(api_->SetDimensions(info, extents.data(), extents.size())));
  return Check(api_->SetSymbolicDimensions(info, names.data(), names.size()));
}

absl::StatusOr<Type> Api::TypeOf(const OrtValue* value) const {
  OrtTensorTypeAndShapeInfo* info = nullptr;
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetTensorTypeAndShape(value, &info)));
  std::vector<std::string> no_names;
  absl::StatusOr<Type> type = Read(info, no_names);
  api_->ReleaseTensorTypeAndShapeInfo(info);
  return type;
}

absl::StatusOr<Tensor> Api::Read(const OrtValue* value) const {
  OPFORGE_ASSIGN_OR_RETURN(const Type any, TypeOf(value));
  Ref<TensorType> type(any->As<TensorType>());
  if (!type) return ValueError("a value has no shape");
  if (type->dtype() == DType::kString) {
    OPFORGE_ASSIGN_OR_RETURN(const int64_t bytes, ByteSizeOf(*type));
    std::vector<std::string> texts(bytes / SizeOf(DType::kString));
    for (size_t i = 0, length = 0; i < texts.size(); ++i) {
      OPFORGE_RETURN_IF_ERROR(Check(api_->GetStringTensorElementLength(value, i, &length)));
      texts[i].resize(length);
      OPFORGE_RETURN_IF_ERROR(
          Check(api_->GetStringTensorElement(value, length, i, texts[i].data())));
    }
    return Tensor::FromStrings(type->extents(),
                               std::vector<std::string_view>(texts.begin(), texts.end()));
  }
  const void* data = nullptr;
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetTensorData(value, &data)));
  if (!CanShare(type->dtype())) return onnx::Unpack(data, std::move(type));
  return Tensor::Borrow(std::move(type), data, nullptr, nullptr);
}

absl::Status Api::Write(const Tensor& tensor, OrtValue* value) const {
  if (tensor.dtype() == DType::kString) {
    for (size_t i = 0; i < tensor.strings().size(); ++i) {
      const std::string_view text = tensor.strings()[i];
      char* buffer = nullptr;
      OPFORGE_RETURN_IF_ERROR(
          Check(api_->GetResizedStringTensorElementBuffer(value, i, text.size(), &buffer)));
      text.copy(buffer, text.size());
    }
    return absl::OkStatus();
  }
  void* data = nullptr;
  OPFORGE_RETURN_IF_ERROR(Check(api_->GetTensorMutableData(value, &data)));
  if (CanShare(tensor.dtype())) {
    tensor.bytes().copy(static_cast<char*>(data), tensor.byte_size());
  } else {
    onnx::Pack(tensor, data);
  }
  return absl::OkStatus();
}

}  // namespace opforge::ort
