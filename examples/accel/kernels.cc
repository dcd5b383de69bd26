// Reference kernels of the accel op set. The rules have checked every shape and dtype by the time
// that they run, and the results are allocated.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "accel/attention.decl.h"
#include "accel/matmul.decl.h"
#include "opforge/eval/kernel.h"

namespace opforge::accel::kernels {
namespace {

struct Range {
  int64_t begin;
  int64_t end;
};

struct Block {
  Range rows;
  Range columns;
  Range depth;
};

template <typename Visit>
void ForEachBlock(const Block& whole, const Tile& tile, const Visit& visit) {
  for (int64_t i = whole.rows.begin; i < whole.rows.end; i += tile.rows) {
    for (int64_t j = whole.columns.begin; j < whole.columns.end; j += tile.columns) {
      for (int64_t k = whole.depth.begin; k < whole.depth.end; k += tile.depth) {
        visit(Block{{i, std::min(i + tile.rows, whole.rows.end)},
                    {j, std::min(j + tile.columns, whole.columns.end)},
                    {k, std::min(k + tile.depth, whole.depth.end)}});
      }
    }
  }
}

constexpr double kHidden = -std::numeric_limits<double>::infinity();

// Turns scores into weights that sum to one, or into zeros if all are hidden.
void Softmax(std::vector<double>& scores) {
  double largest = kHidden;
  for (double score : scores) largest = std::max(largest, score);
  double sum = 0;
  for (double& score : scores) {
    score = score == kHidden ? 0 : std::exp(score - largest);
    sum += score;
  }
  if (sum == 0) return;
  for (double& score : scores) score /= sum;
}

}  // namespace

absl::Status TiledMatmul(const Tensor& a, const Tensor& b, const TiledMatmulAttrs& attrs,
                         Results& results) {
  if (results[0].size() == 0) return absl::OkStatus();
  const int64_t depth = a.shape()[1];
  const int64_t columns = b.shape()[1];
  float* out = results[0].mutable_data<float>();
  std::fill_n(out, results[0].size(), 0.0F);

  const auto multiply = [&](const Block& block) {
    for (int64_t i = block.rows.begin; i < block.rows.end; ++i) {
      for (int64_t k = block.depth.begin; k < block.depth.end; ++k) {
        for (int64_t j = block.columns.begin; j < block.columns.end; ++j) {
          out[i * columns + j] += a.data<float>()[i * depth + k] * b.data<float>()[k * columns + j];
        }
      }
    }
  };
  ForEachBlock({{0, a.shape()[0]}, {0, columns}, {0, depth}}, attrs.tiling.outer,
               [&](const Block& outer) { ForEachBlock(outer, attrs.tiling.inner, multiply); });
  return absl::OkStatus();
}

absl::Status Attention(const Tensor& query, const Tensor& key, const Tensor& values,
                       const Tensor* mask, const AttentionAttrs& attrs, Results& results) {
  if (results[0].size() == 0) return absl::OkStatus();
  const int64_t heads_per_key = query.shape()[1] / key.shape()[1];
  const int64_t queries = query.shape()[2];
  const int64_t head_size = query.shape()[3];
  const int64_t keys = key.shape()[2];
  const int64_t value_size = values.shape()[3];
  const double scale = attrs.scale.value_or(1 / std::sqrt(std::max<int64_t>(head_size, 1)));

  std::vector<double> weights(keys);
  for (int64_t row = 0; row < results[0].size() / value_size; ++row) {
    const int64_t position = row % queries;
    const int64_t first_key = row / queries / heads_per_key * keys;
    const float* q = query.data<float>() + row * head_size;
    for (int64_t j = 0; j < keys; ++j) {
      const float* k = key.data<float>() + (first_key + j) * head_size;
      const bool hidden = (attrs.causal && j > position) ||
                          (mask != nullptr && !mask->data<bool>()[position * keys + j]);
      weights[j] = hidden ? kHidden : scale * std::inner_product(q, q + head_size, k, 0.0);
    }
    Softmax(weights);

    const float* v = values.data<float>() + first_key * value_size;
    for (int64_t d = 0; d < value_size; ++d) {
      double sum = 0;
      for (int64_t j = 0; j < keys; ++j) sum += weights[j] * v[j * value_size + d];
      results[0].mutable_data<float>()[row * value_size + d] = static_cast<float>(sum);
    }
  }
  return absl::OkStatus();
}

}  // namespace opforge::accel::kernels
