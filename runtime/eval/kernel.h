// What a kernel is given.
//
// For `kernel: Scale` in a schema the generator declares this, for you to define:
//
//   absl::Status Scale(const Tensor& data, const ScaleAttrs& attrs, Results& results) {
//     float* out = results[0].mutable_data<float>();
//     for (int64_t i = 0; i < data.size(); ++i) out[i] = data.data<float>()[i] * attrs.factor;
//     return absl::OkStatus();
//   }
//
// The op's rule has accepted these very tensors, and the results are allocated, but not
// initialised, with the types that it gave. Any tensor may be empty. A kernel never writes to an
// input. The message of its error need not name the op.

#ifndef OPFORGE_EVAL_KERNEL_H_
#define OPFORGE_EVAL_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"

namespace opforge {

class Attrs;
class Op;

// The tensors of a result: one, or the fields of a tuple in order.
class Results {
 public:
  Results(std::span<const TensorType* const> types, std::span<Tensor> tensors)
      : types_(types), tensors_(tensors) {}

  size_t size() const { return tensors_.size(); }

  // Null if the rule left a dim unknown, until Allocate is called.
  const Tensor& operator[](size_t index) const { return tensors_[index]; }
  const TensorType& type(size_t index) const { return *types_[index]; }

  // Allocates a result whose size depends on the data. `shape` must fit type(index).
  absl::Status Allocate(size_t index, std::span<const int64_t> shape);

  // Makes `tensor` the result. Its type must fit type(index).
  absl::Status Set(size_t index, Tensor tensor);

  // Makes the result a view of the elements of `tensor`, as reshape does. Nothing is copied.
  absl::Status Share(size_t index, const Tensor& tensor);

 private:
  std::span<const TensorType* const> types_;
  std::span<Tensor> tensors_;
};

// A call in the form that every kernel is registered with. Generated code unpacks it.
class KernelCall {
 public:
  // The tensors of argument i are tensors[starts[i]] up to tensors[starts[i + 1]].
  KernelCall(const Op& op, const Attrs& attrs, const void* fields, std::span<const Tensor> tensors,
             std::span<const uint32_t> starts, std::span<const bool> is_tuple, Results results)
      : op_(op),
        attrs_(attrs),
        fields_(fields),
        tensors_(tensors),
        starts_(starts),
        is_tuple_(is_tuple),
        results_(results) {}

  const Op& op() const { return op_; }
  const Attrs& attrs() const { return attrs_; }
  // T must be the op's struct.
  template <typename T>
  const T& fields() const {
    return *static_cast<const T*>(fields_);
  }

  size_t num_inputs() const { return is_tuple_.size(); }
  bool is_tuple(size_t index) const { return is_tuple_[index]; }
  const Tensor& input(size_t index) const { return tensors_[starts_[index]]; }
  // Null if the call leaves it out.
  const Tensor* optional_input(size_t index) const {
    return index < num_inputs() ? &input(index) : nullptr;
  }
  // Nested tuples are flattened, and a lone tensor is a list of one. Empty if it is left out.
  std::span<const Tensor> tuple_input(size_t index) const {
    if (index >= num_inputs()) return {};
    return tensors_.subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  Results& results() { return results_; }

 private:
  const Op& op_;
  const Attrs& attrs_;
  const void* fields_;
  std::span<const Tensor> tensors_;
  std::span<const uint32_t> starts_;
  std::span<const bool> is_tuple_;
  Results results_;
};

}  // namespace opforge

#endif  // OPFORGE_EVAL_KERNEL_H_
