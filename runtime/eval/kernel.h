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
// input. The message of its error need not name the op, and an exception becomes such an error.
//
// An input with `kinds` comes as a `const Datum&`, and a `function` input as a `const Callable&`.
// A result that `aliases` an input already holds that input's elements. It may be the very same
// memory, so the kernel must not expect the input to stay as it was while it writes.

#ifndef OPFORGE_EVAL_KERNEL_H_
#define OPFORGE_EVAL_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"
#include "opforge/eval/datum.h"

namespace opforge {

class Attrs;
class Op;

// The results of a call: one, or the fields of a tuple in order.
class Results {
 public:
  // A null type marks a result that is left out.
  Results(std::span<const TypeNode* const> types, std::span<Datum> data)
      : types_(types), data_(data) {}

  size_t size() const { return data_.size(); }
  // False for an optional result that the rule left out.
  bool has(size_t index) const { return index < size() && types_[index] != nullptr; }

  // Null if the rule left a dim or the rank unknown, until Allocate is called.
  const Tensor& operator[](size_t index) const { return data_[index].tensor(); }

  // What the rule gave, of whatever kind. Requires has(index).
  const TypeNode& any_type(size_t index) const { return *types_[index]; }
  // Requires a tensor of known rank.
  const TensorType& type(size_t index) const { return *types_[index]->As<TensorType>(); }
  // Requires a tensor, of known rank or not.
  DType dtype(size_t index) const;

  // Allocates a tensor whose size depends on the data. `shape` must fit the rule's type.
  absl::Status Allocate(size_t index, std::span<const int64_t> shape);

  // Makes a tensor, a sequence or an optional the result. It must fit the rule's type.
  absl::Status Set(size_t index, Datum datum);

  // Makes the result a view of the elements of `tensor`, as reshape does. Nothing is copied.
  absl::Status Share(size_t index, const Tensor& tensor);

  // The seed for the random numbers of this call. Each call that asks gets the next one of its run,
  // so ask only when numbers are drawn, and not from within a ParallelFor.
  uint64_t seed();

 private:
  std::span<const TypeNode* const> types_;
  std::span<Datum> data_;
  std::optional<uint64_t> seed_;
};

// A call in the form that every kernel is registered with. Generated code unpacks it.
class KernelCall {
 public:
  // If argument i is a tuple, its tensors are tensors[starts[i]] up to tensors[starts[i + 1]].
  KernelCall(const Op& op, const Attrs& attrs, const void* fields,
             std::span<const Datum* const> args, std::span<const Tensor> tensors,
             std::span<const uint32_t> starts, Results results)
      : op_(op),
        attrs_(attrs),
        fields_(fields),
        args_(args),
        tensors_(tensors),
        starts_(starts),
        results_(results) {}

  const Op& op() const { return op_; }
  const Attrs& attrs() const { return attrs_; }
  // T must be the op's struct.
  template <typename T>
  const T& fields() const {
    return *static_cast<const T*>(fields_);
  }

  size_t num_inputs() const { return args_.size(); }
  bool is_tuple(size_t index) const { return args_[index]->is_tuple(); }

  const Tensor& input(size_t index) const { return args_[index]->tensor(); }
  // Null if the call leaves it out.
  const Tensor* optional_input(size_t index) const {
    return index < num_inputs() && input(index) ? &input(index) : nullptr;
  }
  // Nested tuples are flattened, and a lone tensor is a list of one. Empty if it is left out.
  std::span<const Tensor> tuple_input(size_t index) const {
    if (index >= num_inputs()) return {};
    if (!is_tuple(index)) return {&input(index), 1};
    return tensors_.subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  // The same three for inputs that may be sequences or optionals. Nothing is flattened.
  const Datum& datum_input(size_t index) const { return *args_[index]; }
  const Datum* optional_datum_input(size_t index) const {
    return index < num_inputs() && !args_[index]->is_omitted() ? args_[index] : nullptr;
  }
  std::span<const Datum> datum_tuple_input(size_t index) const {
    if (index >= num_inputs()) return {};
    return is_tuple(index) ? args_[index]->fields() : std::span(args_[index], 1);
  }

  const Callable& function_input(size_t index) const { return args_[index]->function(); }
  const Callable* optional_function_input(size_t index) const {
    return optional_datum_input(index) != nullptr ? &function_input(index) : nullptr;
  }

  Results& results() { return results_; }

 private:
  const Op& op_;
  const Attrs& attrs_;
  const void* fields_;
  std::span<const Datum* const> args_;
  std::span<const Tensor> tensors_;
  std::span<const uint32_t> starts_;
  Results results_;
};

}  // namespace opforge

#endif  // OPFORGE_EVAL_KERNEL_H_
