#include "ops/kernels/math/einsum.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "opforge/eval/parallel.h"
#include "ops/kernels/math/binary_loops.h"
#include "ops/kernels/math/einsum_equation.h"
#include "ops/kernels/math/reduce.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {
namespace {

using Labels = std::vector<int>;

// A tensor with one axis per label. Labels are distinct, and none has size 1.
struct Term {
  Tensor tensor;
  Labels labels;
};

bool Has(const Labels& labels, int label) { return std::ranges::count(labels, label) != 0; }

int64_t IndexOf(const Labels& labels, int label) {
  return std::ranges::find(labels, label) - labels.begin();
}

Labels Join(Labels a, const Labels& b, const Labels& c) {
  a.insert(a.end(), b.begin(), b.end());
  a.insert(a.end(), c.begin(), c.end());
  return a;
}

class Contraction {
 public:
  Contraction(const EinsumEquation& equation, DType dtype)
      : sizes_(equation.num_labels, 1), uses_(equation.num_labels), dtype_(dtype) {
    for (const int label : equation.output) ++uses_[label];
  }

  // Drops the axes of size 1, and takes the diagonal where a label repeats.
  absl::Status Add(const Tensor& operand, const Labels& axis_labels) {
    OPFORGE_ASSIGN_OR_RETURN(Tensor source, CastTensor(operand, dtype_));
    const Extents dense = DenseStrides(source.shape());
    Labels labels;
    Extents strides;
    for (int axis = 0; axis < source.rank(); ++axis) {
      const int label = axis_labels[axis];
      if (source.dim(axis) == 1) continue;
      if (Has(labels, label)) {
        strides[IndexOf(labels, label)] += dense[axis];
        continue;
      }
      sizes_[label] = source.dim(axis);
      ++uses_[label];
      labels.push_back(label);
      strides.push_back(dense[axis]);
    }
    Term term{source, labels};
    if (std::ssize(labels) != source.rank()) {
      OPFORGE_ASSIGN_OR_RETURN(term, NewTerm(labels));
      CopyToDense(ShapeOf(labels), source.data(), strides, term.tensor.mutable_data(),
                  SizeOf(dtype_));
    }
    terms_.push_back(std::move(term));
    return absl::OkStatus();
  }

  // Multiplies the smallest term by the partner that gives the smallest product, until one is
  // left. It has the labels of `output` that matter, in their order.
  absl::StatusOr<Tensor> Finish(Labels output) {
    for (Term& term : terms_) {
      OPFORGE_ASSIGN_OR_RETURN(term, SumUnused(term));
    }
    while (terms_.size() > 1) {
      const Term a = TakeCheapest([](const Term& term) { return term.tensor.size(); });
      const Term b = TakeCheapest([&](const Term& term) { return ProductSize(a, term); });
      OPFORGE_ASSIGN_OR_RETURN(Term product, Multiply(a, b));
      terms_.push_back(std::move(product));
    }
    std::erase_if(output, [&](int label) { return sizes_[label] == 1; });
    return Arrange(terms_[0], output);
  }

 private:
  Extents ShapeOf(const Labels& labels) const {
    Extents shape;
    for (const int label : labels) shape.push_back(sizes_[label]);
    return shape;
  }

  absl::StatusOr<Term> NewTerm(Labels labels) const {
    OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(ShapeOf(labels), dtype_));
    return Term{std::move(tensor), std::move(labels)};
  }

  template <typename Cost>
  Term TakeCheapest(Cost cost) {
    const auto best = std::ranges::min_element(terms_, {}, cost);
    Term term = std::move(*best);
    terms_.erase(best);
    return term;
  }

  double ProductSize(const Term& a, const Term& b) const {
    double size = static_cast<double>(a.tensor.size()) * static_cast<double>(b.tensor.size());
    for (const int label : a.labels) {
      const auto extent = static_cast<double>(sizes_[label]);
      if (Has(b.labels, label)) size /= uses_[label] == 2 ? extent * extent : extent;
    }
    return size;
  }

  absl::StatusOr<Tensor> Arrange(const Term& term, const Labels& labels) const {
    if (term.labels == labels) return term.tensor;
    Extents order;
    for (const int label : labels) order.push_back(IndexOf(term.labels, label));
    OPFORGE_ASSIGN_OR_RETURN(Term result, NewTerm(labels));
    Permute(term.tensor.shape(), order, term.tensor.data(), result.tensor.mutable_data(),
            SizeOf(dtype_));
    return result.tensor;
  }

  // Sums over the labels that no other term has, and that the output lacks.
  absl::StatusOr<Term> SumUnused(const Term& term) const {
    AxisSet axes = 0;
    Labels kept;
    for (const int label : term.labels) {
      if (uses_[label] == 1) {
        axes |= AxisBit(IndexOf(term.labels, label));
      } else {
        kept.push_back(label);
      }
    }
    if (axes == 0) return term;
    OPFORGE_ASSIGN_OR_RETURN(Term sum, NewTerm(kept));
    OPFORGE_RETURN_IF_ERROR(Reduce(Reduction::kSum, term.tensor, axes, sum.tensor));
    return sum;
  }

  absl::StatusOr<Term> Multiply(const Term& a, const Term& b) {
    Labels batch, rows, columns, inner;  // NOLINT(readability-isolate-declaration)
    for (const int label : a.labels) {
      if (!Has(b.labels, label)) {
        rows.push_back(label);
      } else {
        (--uses_[label] == 1 ? inner : batch).push_back(label);
      }
    }
    for (const int label : b.labels) {
      if (!Has(a.labels, label)) columns.push_back(label);
    }
    if (inner.empty() || (rows.empty() && columns.empty())) {
      return MultiplyElements(a, b, Join(a.labels, columns, {}));
    }
    const bool flip_a = a.labels == Join(batch, inner, rows);
    const bool flip_b = b.labels == Join(batch, columns, inner);
    OPFORGE_ASSIGN_OR_RETURN(Tensor left, Arrange(a, flip_a ? a.labels : Join(batch, rows, inner)));
    OPFORGE_ASSIGN_OR_RETURN(Tensor right,
                             Arrange(b, flip_b ? b.labels : Join(batch, inner, columns)));
    OPFORGE_ASSIGN_OR_RETURN(Term product, NewTerm(Join(batch, rows, columns)));
    const int64_t m = Volume(ShapeOf(rows));
    const int64_t n = Volume(ShapeOf(columns));
    const int64_t k = Volume(ShapeOf(inner));
    const auto run = [&]<typename T>() {
      ParallelFor(Volume(ShapeOf(batch)), (1 << 18) / (m * n) / k + 1, [&](int64_t i, int64_t end) {
        for (; i < end; ++i) {
          MatMul<T>({m,
                     n,
                     k,
                     {left.data<T>() + i * m * k, flip_a ? m : k, flip_a},
                     {right.data<T>() + i * k * n, flip_b ? k : n, flip_b},
                     product.tensor.mutable_data<T>() + i * m * n,
                     n});
        }
      });
    };
    DispatchProduct(dtype_, run);
    return product;
  }

  // For products whose matrices would be single rows, columns or elements.
  absl::StatusOr<Term> MultiplyElements(const Term& a, const Term& b, const Labels& labels) const {
    OPFORGE_ASSIGN_OR_RETURN(Term product, NewTerm(labels));
    const auto places = [&](const Term& term) {
      Extents axes;
      for (const int label : term.labels) axes.push_back(IndexOf(labels, label));
      return axes;
    };
    Map({{a.tensor, dtype_, places(a)}, {b.tensor, dtype_, places(b)}},
        BinaryLoop(BinaryOp::kMultiply, dtype_), product.tensor);
    return SumUnused(product);
  }

  std::vector<int64_t> sizes_;
  // For each label, how many terms have it. The output counts as one.
  std::vector<int> uses_;
  DType dtype_;
  std::vector<Term> terms_;
};

}  // namespace

absl::Status Contract(std::string_view equation, std::span<const Tensor> operands,
                      const Tensor& result) {
  if (std::ranges::any_of(operands, [](const Tensor& operand) { return operand.size() == 0; })) {
    return FillWithZeros(result);
  }
  std::vector<int> ranks;
  for (const Tensor& operand : operands) ranks.push_back(operand.rank());
  OPFORGE_ASSIGN_OR_RETURN(EinsumEquation parsed, ParseEinsum(equation, ranks));
  Contraction contraction(parsed, ProductDType(result.dtype()));
  for (size_t i = 0; i < operands.size(); ++i) {
    OPFORGE_RETURN_IF_ERROR(contraction.Add(operands[i], parsed.inputs[i]));
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor sum, contraction.Finish(parsed.output));
  CastInto(sum, result);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
