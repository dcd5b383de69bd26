// The table of tensors, which JSON and the metadata of a text both have.

#ifndef OPFORGE_FILES_SUPPORT_TENSORS_H_
#define OPFORGE_FILES_SUPPORT_TENSORS_H_

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "opforge/files/support/json_document.h"

namespace opforge::files {

// Stores the large tensors elsewhere, and returns the JSON that says where. Without a sink, they
// stay in the table.
using WeightSink = std::function<absl::StatusOr<std::string>(std::span<const Tensor> tensors)>;

// Gets them back, given that JSON and the type of each.
using WeightSource = std::function<absl::StatusOr<std::vector<Tensor>>(
    const Json& weights, const std::vector<Ref<TensorType>>& types)>;

// Numbers the tensors of a file. Handles to the same elements are stored once.
class TensorTable {
 public:
  size_t Add(const Tensor& tensor);
  bool empty() const { return tensors_.empty(); }

  // Appends the members "weights" and "tensors", if there are any, and closes the JSON object that
  // starts at `out[start]`. It fails if that would be too large to read.
  absl::Status Finish(const WeightSink& sink, size_t start, std::string& out) const;

 private:
  std::vector<Tensor> tensors_;
  absl::flat_hash_map<std::pair<const void*, const TensorType*>, size_t> indices_;
};

// Reads those members of `file`.
absl::StatusOr<std::vector<Tensor>> ReadTensors(const Json& file, const WeightSource& source);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_TENSORS_H_
