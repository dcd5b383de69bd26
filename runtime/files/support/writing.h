// What the JSON writer and the text printer share.

#ifndef OPFORGE_FILES_SUPPORT_WRITING_H_
#define OPFORGE_FILES_SUPPORT_WRITING_H_

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "opforge/core/attrs.h"
#include "opforge/core/tensor.h"
#include "opforge/files/object.h"

namespace opforge::files {

absl::Status CheckNotNull(const Object& object);

// The functions of a module in order, an expression by itself, and nothing for other objects.
std::vector<Expr> RootsOf(const Object& object);

// Whether any attrs that equal these are written alike. Equality takes all NaNs for one, whereas
// files keep their bits, so this is false if there may be one.
bool EqualMeansAlike(const Attrs& attrs);

// Numbers the tensors of a file. Handles to the same elements are stored once.
class TensorTable {
 public:
  size_t Add(const Tensor& tensor);
  const std::vector<Tensor>& tensors() const { return tensors_; }

  // Enough room for them all in base64, each with a description.
  size_t SizeAsText() const;

 private:
  std::vector<Tensor> tensors_;
  absl::flat_hash_map<std::pair<const void*, const TensorType*>, size_t> indices_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_WRITING_H_
