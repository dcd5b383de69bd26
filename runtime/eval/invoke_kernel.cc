#include "runtime/eval/invoke_kernel.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "opforge/core/cancel.h"
#include "opforge/eval/kernel.h"

namespace opforge {
namespace {

using ResultTypes = absl::InlinedVector<const TypeNode*, 4>;

// A result that is left out keeps its place, as a null.
void AppendFields(const TupleType& tuple, ResultTypes& types) {
  for (const Type& field : tuple.fields()) {
    const auto* inner = field->As<TupleType>();
    if (inner == nullptr || inner->fields().empty()) {
      types.push_back(inner == nullptr ? field.get() : nullptr);
    } else {
      AppendFields(*inner, types);
    }
  }
}

// Takes results from `next` into the shape of `type`.
absl::StatusOr<Datum> Assemble(const TypeNode& type, Datum*& next) {
  const auto* tuple = type.As<TupleType>();
  if (tuple == nullptr) {
    if (next->has_value()) return std::move(*next++);
    return ValueError("the kernel did not size its result, ", ToString(&type));
  }
  std::vector<Datum> fields;
  for (const Type& field : tuple->fields()) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), Assemble(*field, next));
    if (fields.back().is_omitted()) ++next;
  }
  return Datum::Tuple(std::move(fields));
}

// Makes result `index` hold the elements of `input`.
absl::Status StartFrom(const Datum& input, const Operands& operands, bool is_spent, size_t index,
                       Results& results) {
  if (!results.has(index)) return absl::OkStatus();
  if (!input.is_tensor()) return results.Set(index, input);
  const Tensor& tensor = input.tensor();
  if (index < operands.into.size() && operands.into[index] &&
      operands.into[index].byte_size() == tensor.byte_size()) {
    const Tensor& target = operands.into[index];
    if (target.data() != tensor.data()) {
      std::memmove(target.mutable_data(), tensor.data(), tensor.byte_size());
    }
    return results.Set(index, target);
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor own, is_spent && tensor.is_exclusive() ? tensor : tensor.Copy());
  const TypeNode& type = results.any_type(index);
  const bool needs_view = type.is_static() && !TypesEqual(&type, own.type().get());
  return needs_view ? results.Share(index, own) : results.Set(index, std::move(own));
}

absl::Status StartAliasedResults(const Op& op, const Operands& operands, Results& results) {
  const std::span<const Output> outputs = op.outputs();
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].aliases < 0 || outputs[i].aliases >= std::ssize(operands.args)) continue;
    const Datum& input = *operands.args[outputs[i].aliases];
    if (!input.is_tuple()) {
      OPFORGE_RETURN_IF_ERROR(StartFrom(input, operands, operands.are_spent, i, results));
      continue;
    }
    // Another handle to the tuple would not show in the counts of its fields.
    for (size_t j = 0; j < input.fields().size(); ++j) {
      const bool is_spent = operands.are_spent && input.is_only_handle();
      OPFORGE_RETURN_IF_ERROR(StartFrom(input.fields()[j], operands, is_spent, i + j, results));
    }
  }
  return absl::OkStatus();
}

absl::Status CallGuarded(const Kernel& kernel, KernelCall& call) {
  try {
    return kernel(call);
  } catch (const Cancellation& cancellation) {
    return cancellation.status();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the kernel ran out of memory");
  } catch (const std::length_error&) {
    return absl::ResourceExhaustedError("the kernel needs more memory than there can be");
  } catch (const std::exception& exception) {
    return absl::UnknownError(absl::StrCat("the kernel failed: ", exception.what()));
  } catch (...) {
    // A thread that is being ended unwinds with no C++ exception, and must go on doing so.
    if (!std::current_exception()) throw;
    return absl::UnknownError("the kernel threw something that is no std::exception");
  }
}

absl::StatusOr<Datum> Invoke(const Op& op, const Kernel& kernel, const Attrs& attrs,
                             const Operands& operands, const TypeNode& result) {
  ResultTypes types;
  if (const auto* tuple = result.As<TupleType>()) {
    AppendFields(*tuple, types);
  } else {
    types.push_back(&result);
  }
  absl::InlinedVector<Datum, 4> outputs(types.size());
  Results results(types, outputs);
  OPFORGE_RETURN_IF_ERROR(StartAliasedResults(op, operands, results));
  for (size_t i = 0; i < types.size(); ++i) {
    const TensorType* type = types[i] != nullptr ? types[i]->As<TensorType>() : nullptr;
    if (type == nullptr || !type->is_static() || outputs[i].has_value()) continue;
    // The caller is told later of a tensor of the wrong type.
    if (i < operands.into.size() && operands.into[i] &&
        TypesEqual(operands.into[i].type().get(), type)) {
      outputs[i] = operands.into[i];
      continue;
    }
    OPFORGE_ASSIGN_OR_RETURN(outputs[i], Tensor::Allocate(Ref<TensorType>(type)));
  }

  absl::InlinedVector<Tensor, 8> tensors;
  absl::InlinedVector<uint32_t, 8> starts;
  if (std::ranges::any_of(operands.args, &Datum::is_tuple)) {
    starts.push_back(0);
    for (const Datum* arg : operands.args) {
      if (arg->is_tuple()) AppendTensors(*arg, tensors);
      starts.push_back(static_cast<uint32_t>(tensors.size()));
    }
  }
  KernelCall call(op, attrs, attrs ? attrs.data() : nullptr, operands.args, tensors, starts,
                  results);
  OPFORGE_RETURN_IF_ERROR(CallGuarded(kernel, call));
  // A kernel that moves strings about has only moved views of its inputs' memory.
  for (Datum& output : outputs) {
    if (output.is_tensor() && output.tensor().dtype() == DType::kString) {
      OPFORGE_ASSIGN_OR_RETURN(output, output.tensor().Copy());
    }
  }
  Datum* next = outputs.data();
  return Assemble(result, next);
}

}  // namespace

absl::StatusOr<Datum> InvokeKernel(const Op& op, const Kernel& kernel, const Attrs& attrs,
                                   const Operands& operands, const TypeNode& result) {
  absl::StatusOr<Datum> datum = Invoke(op, kernel, attrs, operands, result);
  if (!datum.ok()) datum = Annotate(datum.status(), op.name() + ": ");
  return datum;
}

}  // namespace opforge
