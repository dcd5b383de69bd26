// IndexMap: where each element of a tensor goes, as integer expressions over its indices.
//
//   OPFORGE_ASSIGN_OR_RETURN(IndexMap map, IndexMap::Parse("lambda i, j: (i // 4, j, i % 4)"));
//   map.MapShape(shape);  // [8, n] gives [2, n, 4]

#ifndef OPFORGE_CORE_INDEX_MAP_H_
#define OPFORGE_CORE_INDEX_MAP_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "opforge/core/dim.h"
#include "opforge/core/status_fwd.h"

namespace opforge {

class IndexMap {
 public:
  // The map of a scalar, `lambda: ()`.
  IndexMap() = default;

  // The indices must be distinct, and the outputs may use no other name.
  static absl::StatusOr<IndexMap> Make(std::vector<std::string> indices, std::vector<Dim> outputs);
  static absl::StatusOr<IndexMap> Parse(std::string_view text);

  const std::vector<std::string>& indices() const { return indices_; }
  const std::vector<Dim>& outputs() const { return outputs_; }

  // A shape that holds the image of every index of `shape`. `x % 4` always takes 4 places, so a
  // last block that is not full is padded. An output that may be negative is an error.
  absl::StatusOr<std::vector<Dim>> MapShape(std::span<const Dim> shape) const;

  // Where the elements of a tensor of `shape` go: for each in row-major order, its row-major
  // position in MapShape(shape).
  absl::StatusOr<std::vector<int64_t>> MapPositions(std::span<const int64_t> shape) const;

  std::string ToString() const;
  friend bool operator==(const IndexMap&, const IndexMap&) = default;

 private:
  std::vector<std::string> indices_;
  std::vector<Dim> outputs_;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_INDEX_MAP_H_
