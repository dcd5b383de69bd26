#include "ops/onnx/files/tensor_writer.h"

#include <algorithm>
#include <climits>
#include <string>
#include <utility>

#include "opforge/interop/onnx_conventions.h"

namespace opforge::onnx {
namespace {

// Smaller tensors stay in the model, where shape inference can read them.
constexpr size_t kMinExternalBytes = 1024;
// What is left below protobuf's limit for everything but the large tensors.
constexpr size_t kMaxInlineBytes = INT_MAX - (size_t{64} << 20);
// Runtimes map external tensors that start on a page.
constexpr size_t kPage = 4096, kCacheLine = 64;
// The elements of a larger initializer go straight to the file, not through the encoder's buffer.
constexpr size_t kMinDirectBytes = size_t{64} << 10;

std::string_view Packed(const Tensor& tensor, Arena& arena) {
  const size_t size = PackedSize(tensor.size(), tensor.dtype());
  void* const packed = upb_Arena_Malloc(arena, size);
  Pack(tensor, packed);
  return {static_cast<char*>(packed), size};
}

// What precedes `size` bytes in the field `number` of a message.
std::string FieldHeader(int number, size_t size) {
  std::string header(1, static_cast<char>(number << 3 | 2));
  for (; size >= 0x80; size >>= 7) header += static_cast<char>(size | 0x80);
  return header += static_cast<char>(size);
}

}  // namespace

void TensorWriter::Write(const Tensor& tensor, onnx_TensorProto* proto) {
  kept_.push_back(tensor);
  onnx_TensorProto_set_data_type(proto, CodeOf(tensor.dtype()));
  std::ranges::copy(tensor.shape(), onnx_TensorProto_resize_dims(proto, tensor.rank(), arena_));
  if (tensor.dtype() == DType::kString) {
    std::ranges::transform(tensor.strings(),
                           onnx_TensorProto_resize_string_data(proto, tensor.size(), arena_), Upb);
    return;
  }
  const std::string_view bytes =
      BitsOf(tensor.dtype()) < 8 ? Packed(tensor, arena_) : tensor.bytes();
  onnx_TensorProto_set_raw_data(proto, Upb(bytes));
  if (bytes.size() >= kMinExternalBytes) large_.push_back(proto);
}

absl::Status TensorWriter::Write(const Tensor& tensor, onnx_TensorProto* values,
                                 onnx_SparseTensorProto* proto) {
  const size_t width = SizeOf(tensor.dtype());
  std::vector<int64_t> places;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const std::string_view element = tensor.bytes().substr(i * width, width);
    const bool is_zero = tensor.dtype() == DType::kString
                             ? tensor.strings()[i].empty()
                             : element.find_first_not_of('\0') == std::string_view::npos;
    if (!is_zero) places.push_back(i);
  }
  const int64_t count = std::ssize(places);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor indices, Tensor::Allocate({count}, DType::kInt64));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor chosen, Tensor::Allocate({count}, tensor.dtype()));
  std::ranges::copy(places, indices.mutable_data<int64_t>());
  for (int64_t i = 0; i < count; ++i) {
    tensor.bytes().copy(chosen.mutable_data<char>() + i * width, width, places[i] * width);
  }
  kept_.push_back(tensor);  // It owns the characters of any strings.
  Write(chosen, values);
  onnx_SparseTensorProto_set_values(proto, values);
  Write(indices, onnx_SparseTensorProto_mutable_indices(proto, arena_));
  std::ranges::copy(tensor.shape(),
                    onnx_SparseTensorProto_resize_dims(proto, tensor.rank(), arena_));
  return absl::OkStatus();
}

absl::Status TensorWriter::MoveOut(OutputFile& file) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string location, file.StartWeights(".data"));
  size_t offset = 0;
  for (onnx_TensorProto* proto : large_) {
    const std::string_view bytes = View(onnx_TensorProto_raw_data(proto));
    const size_t padding = -offset % (bytes.size() >= 16 * kPage ? kPage : kCacheLine);
    OPFORGE_RETURN_IF_ERROR(file.WriteWeights(std::string(padding, '\0')));
    OPFORGE_RETURN_IF_ERROR(file.WriteWeights(bytes));
    const std::pair<std::string_view, std::string> entries[] = {
        {"location", location},
        {"offset", absl::StrCat(offset + padding)},
        {"length", absl::StrCat(bytes.size())}};
    for (const auto& [key, value] : entries) {
      onnx_StringStringEntryProto* entry = onnx_TensorProto_add_external_data(proto, arena_);
      onnx_StringStringEntryProto_set_key(entry, Upb(key));
      onnx_StringStringEntryProto_set_value(entry, Upb(arena_.Keep(value)));
    }
    onnx_TensorProto_set_data_location(proto, onnx_TensorProto_EXTERNAL);
    onnx_TensorProto_clear_raw_data(proto);
    offset += padding + bytes.size();
  }
  return absl::OkStatus();
}

absl::Status TensorWriter::Finish(onnx_ModelProto* model, std::optional<bool> external,
                                  OutputFile& file) {
  size_t total = 0;
  for (const onnx_TensorProto* proto : large_) total += onnx_TensorProto_raw_data(proto).size;
  if (external.value_or(total > kMaxInlineBytes) && !large_.empty()) {
    OPFORGE_RETURN_IF_ERROR(MoveOut(file));
  }

  // The graph is put last in the model, its initializers last in it, and their elements last in
  // them. Then the file is small pieces with the elements, as they lie in memory, in between.
  constexpr int kGraphField = 7, kInitializerField = 5, kRawDataField = 9;
  onnx_GraphProto* graph = onnx_ModelProto_mutable_graph(model, arena_);
  std::vector<std::pair<std::string, std::string_view>> pieces(1);
  for (const onnx_TensorProto* initializer : All(graph, onnx_GraphProto_initializer)) {
    std::string_view elements = View(onnx_TensorProto_raw_data(initializer));
    std::string header;
    if (elements.size() >= kMinDirectBytes) {
      header = FieldHeader(kRawDataField, elements.size());
      onnx_TensorProto_clear_raw_data(const_cast<onnx_TensorProto*>(initializer));
    } else {
      elements = {};
    }
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view rest, arena_.Encode(initializer));
    const size_t size = rest.size() + header.size() + elements.size();
    absl::StrAppend(&pieces.back().first, FieldHeader(kInitializerField, size), rest, header);
    pieces.back().second = elements;
    if (!elements.empty()) pieces.emplace_back();
  }
  onnx_GraphProto_clear_initializer(graph);
  onnx_ModelProto_clear_graph(model);
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view nodes, arena_.Encode(graph));
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view start, arena_.Encode(model));
  size_t size = nodes.size();
  for (const auto& [small, elements] : pieces) size += small.size() + elements.size();
  pieces.emplace(pieces.begin(), absl::StrCat(start, FieldHeader(kGraphField, size)), nodes);
  if (pieces[0].first.size() + size > INT_MAX) {
    return ValueError("the model takes more than the 2 GB that fit in an ONNX file",
                      external == false ? " without external data" : "");
  }
  for (const auto& [small, elements] : pieces) {
    OPFORGE_RETURN_IF_ERROR(file.Write(small));
    OPFORGE_RETURN_IF_ERROR(file.Write(elements));
  }
  return absl::OkStatus();
}

}  // namespace opforge::onnx
