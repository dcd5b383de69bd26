#include "runtime/eval/op_runner.h"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "opforge/core/limits.h"
#include "opforge/eval/evaluate.h"
#include "opforge/eval/kernel.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/substitute.h"

namespace opforge {
namespace {

using Tensors = absl::InlinedVector<Tensor, 8>;
using Types = absl::InlinedVector<Type, 8>;
using ResultTypes = absl::InlinedVector<const TensorType*, 4>;

// Each returns false if it meets a function.
bool Flatten(const Datum& datum, Tensors& tensors) {
  if (datum.is_tensor()) {
    tensors.push_back(datum.tensor());
    return true;
  }
  return datum.is_tuple() && std::ranges::all_of(datum.fields(), [&](const Datum& field) {
           return Flatten(field, tensors);
         });
}

bool Flatten(const TypeNode& type, ResultTypes& types) {
  if (const auto* tensor = type.As<TensorType>()) {
    types.push_back(tensor);
    return true;
  }
  const auto* tuple = type.As<TupleType>();
  return tuple != nullptr && std::ranges::all_of(tuple->fields(), [&](const Type& field) {
           return Flatten(*field, types);
         });
}

// Takes tensors from `next` into the shape of `type`.
absl::StatusOr<Datum> Assemble(const TypeNode& type, Tensor*& next) {
  const auto* tuple = type.As<TupleType>();
  if (tuple == nullptr) {
    if (!*next) return ValueError("the kernel did not size its result, ", ToString(&type));
    return Datum(std::move(*next++));
  }
  std::vector<Datum> fields;
  for (const Type& field : tuple->fields()) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), Assemble(*field, next));
  }
  return Datum::Tuple(std::move(fields));
}

// Kernels are free to keep scratch space in standard containers.
absl::Status CallKernel(const Kernel& kernel, KernelCall& call) {
  try {
    return kernel(call);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the kernel ran out of memory");
  } catch (const std::length_error&) {
    return absl::ResourceExhaustedError("the kernel needs more memory than there can be");
  }
}

}  // namespace

absl::StatusOr<Expr> AsExpr(const Datum& datum) {
  if (datum.is_tensor()) return Constant::Make(datum.tensor());
  if (!datum.is_tuple()) return ValueError("a function cannot be given to an op");
  std::vector<Expr> fields;
  for (const Datum& field : datum.fields()) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), AsExpr(field));
  }
  return Tuple::Make(fields);
}

bool OpRunner::IsSettled(const Call& call) {
  Types types;
  for (const Expr& arg : call.args()) {
    if (!arg->checked_type()->is_static()) return false;
    types.push_back(arg->checked_type());
  }
  types.emplace_back();
  const auto values = ConstantValues(call.args());
  TypeReporter reporter(absl::MakeSpan(types), values);
  // With no names to bind, attrs come back as they are unless they hold some.
  const absl::StatusOr<Attrs> bound = BindDims(call.attrs(), {});
  return call.checked_type()->is_static() && bound.ok() &&
         (!call.attrs() || bound->data() == call.attrs().data()) &&
         call.op()->ApplyRelation(call.attrs(), reporter).ok() && !reporter.missed_value();
}

absl::StatusOr<OpRunner> OpRunner::Make(const Call& call) {
  OpRunner runner(call);
  if (const Value* kernel = Op::GetGenericAttr(kKernelAttr)[call.callee()]) {
    runner.kernel_ = kernel->As<Kernel>();
  } else if (const Value* body = Op::GetGenericAttr(kBodyAttr)[call.callee()]) {
    runner.body_ = body->As<Body>();
  } else {
    return absl::UnimplementedError(call.op()->name() +
                                    " cannot run: it has no kernel and no body");
  }
  runner.settled_ = IsSettled(call);
  return runner;
}

bool OpRunner::HasStaticTypes(Args args) const {
  return std::ranges::equal(args, call_->args(), [](const Datum* datum, const Expr& arg) {
    const TypeNode* type = datum->is_tensor() ? datum->tensor().type().get() : datum->type();
    return type == arg->checked_type().get() || TypesEqual(type, arg->checked_type().get());
  });
}

absl::StatusOr<Datum> OpRunner::Run(Args args, const DimBindings& dims) const {
  if (settled_ && kernel_ != nullptr && HasStaticTypes(args)) {
    return RunKernel(args, call_->attrs(), *call_->checked_type());
  }
  OPFORGE_ASSIGN_OR_RETURN(const Attrs attrs, BindDims(call_->attrs(), dims));
  Types types;
  absl::InlinedVector<const Tensor*, 8> values;
  for (const Datum* arg : args) {
    types.emplace_back(arg->type());
    values.push_back(arg->is_tensor() ? &arg->tensor() : nullptr);
  }
  const Type& result = types.emplace_back();
  TypeReporter reporter(absl::MakeSpan(types), values);
  OPFORGE_RETURN_IF_ERROR(call_->op()->ApplyRelation(attrs, reporter));
  if (!result || !result->is_complete()) {
    return TypeCheckError(call_->op()->name(), ": its type relation gives no result type");
  }
  return kernel_ != nullptr ? RunKernel(args, attrs, *result) : RunBody(args, attrs, result);
}

absl::StatusOr<Datum> OpRunner::RunKernel(Args args, const Attrs& attrs,
                                          const TypeNode& result) const {
  Tensors inputs;
  absl::InlinedVector<uint32_t, 12> starts(1, 0);
  absl::InlinedVector<bool, 16> is_tuple;
  ResultTypes types;
  bool only_tensors = Flatten(result, types);
  for (const Datum* arg : args) {
    only_tensors = Flatten(*arg, inputs) && only_tensors;
    starts.push_back(static_cast<uint32_t>(inputs.size()));
    is_tuple.push_back(arg->is_tuple());
  }
  Tensors outputs(types.size());
  absl::StatusOr<Datum> datum = [&]() -> absl::StatusOr<Datum> {
    if (!only_tensors) return ValueError("a kernel takes and gives only tensors");
    for (size_t i = 0; i < types.size(); ++i) {
      if (!types[i]->is_static()) continue;
      OPFORGE_ASSIGN_OR_RETURN(outputs[i], Tensor::Allocate(Ref<TensorType>(types[i])));
    }
    KernelCall call(*call_->op(), attrs, attrs ? attrs.data() : nullptr, inputs, starts, is_tuple,
                    Results(types, outputs));
    OPFORGE_RETURN_IF_ERROR(CallKernel(*kernel_, call));
    Tensor* next = outputs.data();
    return Assemble(result, next);
  }();
  if (!datum.ok()) datum = Annotate(datum.status(), call_->op()->name() + ": ");
  return datum;
}

// The body is built over the real tensors, as constants, so it sees their shapes and values.
absl::StatusOr<Datum> OpRunner::RunBody(Args args, const Attrs& attrs, const Type& result) const {
  thread_local int depth = 0;
  if (depth >= kMaxBodyDepth) {
    return ValueError(call_->op()->name(), ": bodies nest more than ", kMaxBodyDepth, " deep");
  }
  std::vector<Expr> constants;
  for (const Datum* arg : args) {
    OPFORGE_ASSIGN_OR_RETURN(constants.emplace_back(), AsExpr(*arg));
  }
  OPFORGE_ASSIGN_OR_RETURN(const Expr body,
                           BuildBody(*call_->op(), *body_, constants, attrs, result));
  ++depth;
  absl::StatusOr<Datum> datum = Evaluate(body);
  --depth;
  if (!datum.ok()) return Annotate(datum.status(), call_->op()->name() + ": in its body: ");
  return datum;
}

}  // namespace opforge
