#include "ops/kernels/nn/sparse_matrix.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// The checked structure of a SparseMatrix. Rows and columns count blocks.
struct Structure {
  int64_t rows() const { return indptr.size() - 1; }
  int64_t start(int64_t row) const { return indptr.data<int64_t>()[row]; }
  int64_t column(int64_t entry) const { return indices.data<int64_t>()[entry]; }

  // Calls `visit(row, column, position in the values)` for each stored element, row by row.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (int64_t row = 0; row < rows(); ++row) {
      for (int64_t entry = start(row); entry < start(row + 1); ++entry) {
        for (int64_t r = 0; r < block_rows; ++r) {
          for (int64_t c = 0; c < block_columns; ++c) {
            visit(row * block_rows + r, column(entry) * block_columns + c,
                  (entry * block_rows + r) * block_columns + c);
          }
        }
      }
    }
  }

  Tensor indices;
  Tensor indptr;
  int64_t block_rows;
  int64_t block_columns;
};

// `width` is the number of columns of the matrix, in elements.
absl::StatusOr<Structure> Check(const SparseMatrix& sparse, int64_t width) {
  Structure structure;
  OPFORGE_ASSIGN_OR_RETURN(structure.indices, ReadIndices(sparse.indices));
  OPFORGE_ASSIGN_OR_RETURN(structure.indptr, ReadIndices(sparse.indptr));
  structure.block_rows = sparse.values.rank() > 1 ? sparse.values.dim(1) : 1;
  structure.block_columns = sparse.values.rank() > 2 ? sparse.values.dim(2) : 1;
  if (structure.block_columns == 0) return ValueError("the blocks of sparse_data have no columns");

  const int64_t entries = sparse.indices.size();
  if (structure.start(0) != 0) {
    return ValueError("sparse_indptr must start at 0, not ", structure.start(0));
  }
  for (int64_t row = 1; row <= structure.rows(); ++row) {
    if (structure.start(row) < structure.start(row - 1) || structure.start(row) > entries) {
      return ValueError("sparse_indptr[", row, "] is ", structure.start(row), ", but must be from ",
                        structure.start(row - 1), " to ", entries);
    }
  }
  const int64_t columns = width / structure.block_columns;
  for (int64_t entry = 0; entry < structure.start(structure.rows()); ++entry) {
    if (structure.column(entry) < 0 || structure.column(entry) >= columns) {
      return ValueError("sparse_indices[", entry, "] is ", structure.column(entry),
                        ", but must be at least 0 and below ", columns);
    }
  }
  return structure;
}

template <typename T>
void MultiplyAs(const Tensor& dense, const Structure& structure, const Tensor& values,
                bool sparse_first, const Tensor& result) {
  const int64_t row_step = sparse_first ? result.dim(1) : 1;
  const int64_t dense_step = sparse_first ? 1 : result.dim(1);
  std::fill_n(result.mutable_data<T>(), result.size(), T{0});
  ParallelFor(dense.dim(0), GrainFor(4 * values.size()), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const T* in = dense.data<T>() + i * dense.dim(1);
      T* out = result.mutable_data<T>() + i * dense_step;
      structure.ForEach([&](int64_t row, int64_t column, int64_t at) {
        T& sum = out[row * row_step];
        sum = Plus()(Times()(values.data<T>()[at], in[column]), sum);
      });
    }
  });
}

}  // namespace

absl::Status MultiplySparse(const Tensor& dense, const SparseMatrix& sparse, bool sparse_first,
                            const Tensor& result) {
  OPFORGE_ASSIGN_OR_RETURN(const Structure structure, Check(sparse, dense.dim(1)));
  const DType dtype = ProductDType(result.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(dense, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor values, Stage(sparse.values, dtype));
    DispatchProduct(dtype,
                    [&]<typename T>() { MultiplyAs<T>(in, structure, values, sparse_first, out); });
    return absl::OkStatus();
  });
}

absl::Status AddSparse(const Tensor& dense, const SparseMatrix& sparse, const Tensor& result) {
  const int64_t width = dense.dim(1);
  OPFORGE_ASSIGN_OR_RETURN(const Structure structure, Check(sparse, width));
  const DType dtype = ProductDType(result.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(dense, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor values, Stage(sparse.values, dtype));
    std::memmove(out.mutable_data(), in.data(), in.byte_size());
    DispatchProduct(dtype, [&]<typename T>() {
      structure.ForEach([&](int64_t row, int64_t column, int64_t at) {
        T& sum = out.mutable_data<T>()[row * width + column];
        sum = Plus()(sum, values.data<T>()[at]);
      });
    });
    return absl::OkStatus();
  });
}

absl::Status TransposeSparse(const SparseMatrix& sparse, const SparseMatrix& result) {
  const int64_t side = sparse.indptr.size() - 1;
  const int64_t entries = sparse.values.size();
  OPFORGE_ASSIGN_OR_RETURN(const Structure structure, Check(sparse, side));
  if (structure.start(side) != entries) {
    return ValueError("sparse_indptr must end at ", entries, ", not ", structure.start(side));
  }
  const DType index_dtype = sparse.indices.dtype();
  const int index_bits = BitsOf(index_dtype) - (KindOf(index_dtype) == DTypeKind::kInt ? 1 : 0);
  if (index_bits < 63 && side > int64_t{1} << index_bits) {
    return ValueError("sparse_indices has dtype ", index_dtype, ", too small for ", side, " rows");
  }

  // A counting sort by column.
  std::vector<int64_t> next(side + 1, 0);
  structure.ForEach([&](int64_t, int64_t column, int64_t) { ++next[column + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  OPFORGE_RETURN_IF_ERROR(Produce(result.indptr, DType::kInt64, {}, [&](const Tensor& out) {
    std::ranges::copy(next, out.mutable_data<int64_t>());
    return absl::OkStatus();
  }));
  return Produce(result.indices, DType::kInt64, {}, [&](const Tensor& out) {
    structure.ForEach([&](int64_t row, int64_t column, int64_t at) {
      const int64_t slot = next[column]++;
      out.mutable_data<int64_t>()[slot] = row;
      std::memcpy(MutableAt(result.values, slot), At(sparse.values, at),
                  ElementSize(sparse.values));
    });
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
