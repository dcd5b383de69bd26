// The kernels of the ops that call functions.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "onnx/control/flow.decl.h"
#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/kernel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/onnx/control/pieces.h"

namespace opforge::onnx::kernels {
namespace {

using Data = std::vector<Datum>;
using Choices = std::optional<std::vector<int64_t>>;

int64_t ChoiceAt(const Choices& choices, size_t index) { return choices ? (*choices)[index] : 0; }

// Gives up `args`, so that the function may change a state in place.
absl::StatusOr<Data> Apply(const Callable& function, Data args) {
  OPFORGE_RETURN_IF_ERROR(CheckCancelled());
  OPFORGE_ASSIGN_OR_RETURN(Datum result, function.Consume(args));
  if (!result.is_tuple()) return Data{std::move(result)};
  return Data(result.fields().begin(), result.fields().end());
}

absl::Status SetAll(Data data, Results& results) {
  for (size_t i = 0; i < data.size(); ++i)
    OPFORGE_RETURN_IF_ERROR(results.Set(i, std::move(data[i])));
  return absl::OkStatus();
}

// A result of which no round gave a part. A size that only a round could tell is 0.
absl::StatusOr<Tensor> Empty(const TypeNode& type) {
  std::vector<int64_t> shape(1);
  if (const auto* tensor = type.As<TensorType>()) {
    shape.clear();
    for (const Dim& dim : tensor->shape()) shape.push_back(dim.is_number() ? dim.number() : 0);
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor empty, Tensor::Allocate(shape, *DTypeOfTensor(&type)));
  OPFORGE_RETURN_IF_ERROR(opforge::kernels::FillWithZeros(empty));
  return empty;
}

absl::StatusOr<Tensor> Stacked(const Data& items, int64_t axis, const TypeNode& type) {
  return items.empty() ? Empty(type) : Joined(items, axis, true);
}

// Moves the results past the first `count` to their stacks.
void Collect(Data& given, size_t count, std::vector<Data>& stacks) {
  for (size_t i = 0; i < stacks.size(); ++i) stacks[i].push_back(std::move(given[count + i]));
  given.resize(count);
}

// Runs `body` on the state and on each slice in turn, and returns the last state.
absl::StatusOr<Data> ScanSlices(const Callable& body, Data state, std::vector<Data> slices,
                                const Choices& directions, std::vector<Data>& stacks) {
  const size_t count = state.size();
  for (size_t i = 0; i < slices.size(); ++i) {
    if (ChoiceAt(directions, i) == 1) std::ranges::reverse(slices[i]);
  }
  for (size_t step = 0; step < slices[0].size(); ++step) {
    for (Data& sequence : slices) state.push_back(std::move(sequence[step]));
    OPFORGE_ASSIGN_OR_RETURN(state, Apply(body, std::move(state)));
    Collect(state, count, stacks);
  }
  return state;
}

// The counter or the condition of a loop, in the shape that its body takes.
template <typename T>
absl::StatusOr<Tensor> Single(T value, const Type& param) {
  const auto* type = param->As<TensorType>();
  const std::vector<int64_t> shape(type != nullptr ? type->rank() : 0, 1);
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(shape, *DTypeOfTensor(param.get())));
  *tensor.mutable_data<T>() = value;
  return tensor;
}

// A state that is optional at first may be plain later, and the other way round.
absl::StatusOr<Datum> AsKind(Datum value, const TypeNode& type) {
  const auto* optional = type.As<OptionalType>();
  if (value.is_optional() == (optional != nullptr)) return value;
  if (optional != nullptr) return Datum::Optional(std::move(value), optional->element());
  if (value.items().empty()) return ValueError("no round ran to fill an empty optional");
  return value.items()[0];
}

}  // namespace

absl::Status Branch(const Tensor& cond, const Callable& then_branch, const Callable& else_branch,
                    Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(Data given, Apply(*cond.data<bool>() ? then_branch : else_branch, {}));
  return SetAll(std::move(given), results);
}

absl::Status Loop(const Tensor* limit, const Tensor* cond, std::span<const Datum> initial,
                  const Callable& body, Results& results) {
  const std::span<const Type> params = body.signature().arg_types();
  Data state(initial.begin(), initial.end());
  std::vector<Data> stacks(results.size() - state.size());
  bool goes_on = cond == nullptr || *cond->data<bool>();
  for (int64_t round = 0; goes_on && (!limit || round < *limit->data<int64_t>()); ++round) {
    Data args;
    OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), Single(round, params[0]));
    OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), Single(true, params[1]));
    for (Datum& value : state) {
      const TypeNode& param = *params[args.size()];
      OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), AsKind(std::move(value), param));
    }
    OPFORGE_ASSIGN_OR_RETURN(state, Apply(body, std::move(args)));
    if (state[0].tensor().size() != 1) return ValueError("the condition must have one element");
    goes_on = *state[0].tensor().data<bool>();
    state.erase(state.begin());
    Collect(state, initial.size(), stacks);
  }
  for (size_t i = 0; i < state.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(state[i], AsKind(std::move(state[i]), results.any_type(i)));
  }
  for (const Data& stack : stacks) {
    const TypeNode& type = results.any_type(state.size());
    OPFORGE_ASSIGN_OR_RETURN(state.emplace_back(), Stacked(stack, 0, type));
  }
  return SetAll(std::move(state), results);
}

absl::Status Scan(std::span<const Tensor> inputs, const Callable& body, const ScanAttrs& attrs,
                  Results& results) {
  const size_t count = inputs.size() - attrs.num_scan_inputs;
  std::vector<Data> slices;
  for (const Tensor& whole : inputs.subspan(count)) {
    const int64_t axis = ChoiceAt(attrs.scan_input_axes, slices.size());
    OPFORGE_ASSIGN_OR_RETURN(slices.emplace_back(), Slices(whole, axis));
  }
  std::vector<Data> stacks(results.size() - count);
  OPFORGE_ASSIGN_OR_RETURN(
      Data state, ScanSlices(body, Data(inputs.begin(), inputs.begin() + count), std::move(slices),
                             attrs.scan_input_directions, stacks));
  for (size_t i = 0; i < stacks.size(); ++i) {
    if (ChoiceAt(attrs.scan_output_directions, i) == 1) std::ranges::reverse(stacks[i]);
    OPFORGE_ASSIGN_OR_RETURN(
        state.emplace_back(),
        Stacked(stacks[i], ChoiceAt(attrs.scan_output_axes, i), results.any_type(count + i)));
  }
  return SetAll(std::move(state), results);
}

absl::Status BatchedScan(const Tensor* lengths, std::span<const Tensor> inputs,
                         const Callable& body, const Scan8Attrs& attrs, Results& results) {
  const size_t count = inputs.size() - attrs.num_scan_inputs;
  const int64_t longest = inputs[count].dim(1);
  std::vector<Data> members;
  for (const Tensor& whole : inputs) {
    OPFORGE_ASSIGN_OR_RETURN(members.emplace_back(), Slices(whole, 0));
  }
  std::vector<Data> batches(results.size());
  for (size_t member = 0; member < members[0].size(); ++member) {
    const int64_t length = lengths != nullptr ? lengths->data<int64_t>()[member] : longest;
    if (length < 1 || length > longest) {
      return ValueError("a sequence's length must be from 1 to ", longest, ", not ", length);
    }
    Data state;
    std::vector<Data> slices;
    for (size_t i = 0; i < count; ++i) state.push_back(members[i][member]);
    for (size_t i = count; i < inputs.size(); ++i) {
      OPFORGE_ASSIGN_OR_RETURN(slices.emplace_back(), Slices(members[i][member].tensor(), 0));
      slices.back().resize(length);
    }
    std::vector<Data> stacks(results.size() - count);
    OPFORGE_ASSIGN_OR_RETURN(
        state, ScanSlices(body, std::move(state), std::move(slices), attrs.directions, stacks));
    for (Data& stack : stacks) {
      OPFORGE_ASSIGN_OR_RETURN(const Tensor padding, Empty(*stack[0].type()));
      stack.resize(longest, padding);
      OPFORGE_ASSIGN_OR_RETURN(state.emplace_back(), Joined(stack, 0, true));
    }
    Collect(state, 0, batches);
  }
  Data all;
  for (const Data& batch : batches) {
    const TypeNode& type = results.any_type(all.size());
    OPFORGE_ASSIGN_OR_RETURN(all.emplace_back(), Stacked(batch, 0, type));
  }
  return SetAll(std::move(all), results);
}

absl::Status SequenceMap(const Datum& sequence, std::span<const Datum> others, const Callable& body,
                         Results& results) {
  const size_t length = sequence.items().size();
  for (const Datum& other : others) {
    if (other.is_sequence() && other.items().size() != length) {
      return ValueError("the sequences have ", length, " and ", other.items().size(), " items");
    }
  }
  std::vector<Data> stacks(results.size());
  for (size_t i = 0; i < length; ++i) {
    Data args = {sequence.items()[i]};
    for (const Datum& other : others)
      args.push_back(other.is_sequence() ? other.items()[i] : other);
    OPFORGE_ASSIGN_OR_RETURN(Data given, Apply(body, std::move(args)));
    Collect(given, 0, stacks);
  }
  Data all;
  for (Data& items : stacks) {
    const Type& element = results.any_type(all.size()).As<SequenceType>()->element();
    OPFORGE_ASSIGN_OR_RETURN(all.emplace_back(), Datum::Sequence(std::move(items), element));
  }
  return SetAll(std::move(all), results);
}

}  // namespace opforge::onnx::kernels
