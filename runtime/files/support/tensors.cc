#include "opforge/files/support/tensors.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/files/json/spelling.h"
#include "opforge/files/json/values.h"
#include "opforge/files/support/encoding.h"

namespace opforge::files {
namespace {

// Tensors of this size go to the sink, as long as together they are worth a second file.
constexpr size_t kMinWeightBytes = size_t{1} << 10;
constexpr size_t kMinWeightFileBytes = size_t{1} << 20;

bool IsWeight(const Tensor& tensor) {
  return tensor.byte_size() >= kMinWeightBytes && tensor.dtype() != DType::kString;
}

absl::Status CheckJsonSize(size_t size) {
  if (size <= kMaxJsonBytes) return absl::OkStatus();
  return ValueError("this would take 4 GiB or more as JSON, and could not be read back; ",
                    "saving to a file keeps large tensors apart");
}

absl::StatusOr<Tensor> ReadElements(const Json& json, Ref<TensorType> type) {
  if (type->dtype() == DType::kString) {
    OPFORGE_RETURN_IF_ERROR(ByteSizeOf(*type).status());
    OPFORGE_ASSIGN_OR_RETURN(const auto strings, ReadEach<std::string>(json, ReadString));
    return Tensor::FromStrings(type->extents(),
                               std::vector<std::string_view>(strings.begin(), strings.end()));
  }
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, json.AsString());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor bytes, DecodeBase64(text));
  return TensorWithin(bytes, bytes.bytes(), std::move(type));
}

// Gives no tensor for one that is kept elsewhere, and adds its type to `weights`.
absl::StatusOr<Tensor> ReadTensor(const Json& json, std::vector<Ref<TensorType>>& weights) {
  OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(3, 3));
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, ReadTensorType(parts[0], parts[1]));
  if (parts[2].kind() != Json::Kind::kInt) return ReadElements(parts[2], std::move(type));
  if (std::cmp_not_equal(parts[2].integer(), weights.size())) {
    return parts[2].IsNot(absl::StrCat("the next number of a weight, ", weights.size()));
  }
  weights.push_back(std::move(type));
  return Tensor();
}

}  // namespace

size_t TensorTable::Add(const Tensor& tensor) {
  const auto [at, is_new] =
      indices_.try_emplace({tensor.data(), tensor.type().get()}, tensors_.size());
  if (is_new) tensors_.push_back(tensor);
  return at->second;
}

absl::Status TensorTable::Finish(const WeightSink& sink, size_t start, std::string& out) const {
  std::vector<Tensor> weights;
  size_t weight_bytes = 0;
  for (const Tensor& tensor : tensors_) {
    if (!sink || !IsWeight(tensor)) continue;
    weights.push_back(tensor);
    weight_bytes += tensor.byte_size();
  }
  const bool apart = weight_bytes >= kMinWeightFileBytes;
  if (apart) {
    OPFORGE_ASSIGN_OR_RETURN(const std::string place, sink(weights));
    absl::StrAppend(&out, ",\n\"weights\":", place);
  }

  size_t encoded = 0, descriptions = 32;
  for (const Tensor& tensor : tensors_) {
    if (tensor.dtype() != DType::kString && !(apart && IsWeight(tensor))) {
      encoded += Base64Size(tensor.byte_size());
    }
    descriptions += 48 + size_t{21} * tensor.rank();
  }
  OPFORGE_RETURN_IF_ERROR(CheckJsonSize(encoded));
  out.reserve(out.size() + encoded + descriptions);

  if (!tensors_.empty()) {
    out += ",\n\"tensors\":";
    size_t next_weight = 0;
    AppendArray(tensors_, out, [&](const Tensor& tensor) {
      absl::StrAppend(&out, "\n[\"", tensor.dtype(), "\",");
      AppendNumbers(tensor.shape(), out);
      out += ',';
      if (tensor.dtype() == DType::kString) {
        AppendStrings(tensor.strings(), out);
      } else if (apart && IsWeight(tensor)) {
        AppendNumber(next_weight++, out);
      } else {
        out += '"';
        AppendBase64(tensor.bytes(), out);
        out += '"';
      }
      out += ']';
    });
  }
  out += "}\n";
  return CheckJsonSize(out.size() - start);
}

absl::StatusOr<std::vector<Tensor>> ReadTensors(const Json& file, const WeightSource& source) {
  std::vector<Tensor> tensors;
  std::vector<Ref<TensorType>> types;
  OPFORGE_RETURN_IF_ERROR(ReadTable(file, "tensors", tensors,
                                    [&](const Json& json) { return ReadTensor(json, types); }));
  if (types.empty()) return tensors;
  if (!source) return ValueError("its weights are in a file beside it: load it by its path");
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Tensor> weights, source(file["weights"], types));
  auto next = weights.begin();
  for (Tensor& tensor : tensors) {
    if (!tensor) tensor = std::move(*next++);
  }
  return tensors;
}

}  // namespace opforge::files
