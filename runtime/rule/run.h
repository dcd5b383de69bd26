// Run: the state of one run of compiled code, which the helpers find through their thread.

#ifndef OPFORGE_RULE_RUN_H_
#define OPFORGE_RULE_RUN_H_

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/dim.h"
#include "opforge/core/type.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/known.h"
#include "opforge/ir/type_relation.h"
#include "opforge/rule/context.h"
#include "opforge/rule/stand_ins.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

// The line of the function that the current run is in. Its `function` is null outside any.
FunctionLine CurrentFunctionLine();

// Thrown to end a run with an error. A fault gets the line of the code added to its message.
struct Failure {
  absl::Status status;
  bool is_fault;
  FunctionLine place = CurrentFunctionLine();
};

// Thrown to end a run that has read an input with no type.
struct Waiting {};

// Runs nest, as a body builds calls, whose rules run.
class Run final : public Context {
 public:
  // `op` is null for a check and a rewrite, and `reporter` for all but `rule` and `elements` code.
  Run(const void* attrs, const OpDescriptor* op, TypeReporter* reporter)
      : Context(attrs), op_(op), reporter_(reporter), outer_(std::exchange(current_, this)) {}
  ~Run() {
    current_ = outer_;
    for (const KeptDim* kept = kept_dims_; kept != nullptr; kept = kept->next) kept->~KeptDim();
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  static Run& Current() { return *current_; }

  const OpDescriptor* op() const { return op_; }
  // What the inputs are declared as.
  std::span<const Input> inputs() const { return op_ != nullptr ? op_->inputs : own_inputs; }
  // Whether the rule has read a stand-in for an unknown rank. If so, nothing that it finds out
  // about dims holds for the call.
  bool stands_in() const { return stand_ins != nullptr && stand_ins->used(); }
  TypeReporter* reporter() const { return reporter_; }
  Int num_inputs() const { return num_inputs_; }
  Tensor result() const { return result_; }

  // Makes room for the inputs, which the caller constructs.
  Operand* AllocateInputs(Int count) {
    num_inputs_ = count;
    return inputs_ = static_cast<Operand*>(Allocate(count, sizeof(Operand)));
  }

  void* Allocate(Int count, Int item_size) {
    if (count > kMaxListLength) TooLong(count);
    const size_t bytes = (count * item_size + kAlignment - 1) & -kAlignment;
    if (bytes > static_cast<size_t>(end_ - next_)) AddBlock(bytes);
    return std::exchange(next_, next_ + bytes);
  }

  void Spend(Int steps) {
    if (steps > steps_left_) TooSlow();
    steps_left_ -= steps;
  }

  // Each keeps its argument alive until the run ends.
  Dim Keep(opforge::Dim dim);
  const TypeNode* Keep(Type type);
  const ExprNode* Keep(Expr expr);

  // What a rewrite sets, as it has neither an op nor premises. The facts may be null.
  std::span<const Input> own_inputs;
  const Facts* own_facts = nullptr;
  // Null but in a rule.
  StandIns* stand_ins = nullptr;

 private:
  static constexpr size_t kAlignment = alignof(Int);
  // Enough for nearly every rule, which then makes no call to the allocator.
  static constexpr size_t kFirstBlockBytes = 4096;

  // A list in the run's own memory.
  struct KeptDim {
    opforge::Dim dim;
    const KeptDim* next;
  };

  // What few runs need, and so only those pay to set up.
  struct Overflow {
    std::vector<std::unique_ptr<char[]>> blocks;
    size_t bytes = 0;
    std::vector<Type> types;
    std::vector<Expr> exprs;
  };

  [[noreturn]] static void TooLong(Int count);
  [[noreturn]] static void TooSlow();
  Overflow& overflow();
  void AddBlock(size_t bytes);

  static inline constinit thread_local Run* current_ = nullptr;

  const OpDescriptor* op_;
  TypeReporter* reporter_;
  Run* outer_;
  Int steps_left_ = kMaxSteps;
  char* next_ = first_block_;
  char* end_ = first_block_ + kFirstBlockBytes;
  const KeptDim* kept_dims_ = nullptr;
  std::unique_ptr<Overflow> overflow_;
  alignas(kAlignment) char first_block_[kFirstBlockBytes];
};

// An error ends the run as a fault.
inline void OrFault(absl::Status status) {
  if (!status.ok()) throw Failure{std::move(status), true};
}
template <typename T>
T OrFault(absl::StatusOr<T> result) {
  if (!result.ok()) throw Failure{std::move(result).status(), true};
  return *std::move(result);
}

inline opforge::Dim Owned(Dim dim) { return opforge::Dim::FromBits(dim.bits); }
inline std::span<const opforge::Dim> AsSpan(List<Dim> shape) {
  return {reinterpret_cast<const opforge::Dim*>(shape.data), static_cast<size_t>(shape.size)};
}
Str CopyText(std::string_view text);

// Makes `operand` show `type`, which may be null and must outlive the run.
inline void Describe(Operand& operand, const TypeNode* type) {
  operand.type = type;
  if (type == nullptr) {
    operand.form = Operand::Form::kUntyped;
  } else if (const auto* tensor = type->As<TensorType>()) {
    operand.form = Operand::Form::kTensor;
    operand.dtype = tensor->dtype();
    operand.shape = {reinterpret_cast<const Dim*>(tensor->shape().data()), tensor->rank()};
  } else if (const auto* unranked = type->As<UnrankedType>()) {
    operand.form = Operand::Form::kUnranked;
    operand.dtype = unranked->dtype();
  } else {
    operand.form = type->kind() == TypeKind::kTuple ? Operand::Form::kTuple : Operand::Form::kOther;
  }
}

// Whether both are tensors whose types are made of the very same dims.
inline bool IsAlike(const Operand& a, const Operand& b) {
  return a.form == Operand::Form::kTensor && b.form == a.form && a.dtype == b.dtype &&
         std::ranges::equal(a.shape, b.shape, {}, &Dim::bits, &Dim::bits);
}

Tensor NewOperand(const TypeNode* type);

// The type that `operand` stands for. It is null, or has null fields, where none is known yet.
Type TypeOf(Tensor operand);

// In a body: the expression that an operand stands for, and the operand for an expression.
Expr ExprOf(Tensor operand);
Tensor OperandOf(Expr expr);

// What a message calls it: "weight", "data[1]" or "a value".
Str NameOf(Tensor operand);

// Fails unless `type`, as far as it is known, is what the schema declares for the input.
void CheckInput(const Input& input, const TypeNode* type);

// The result of a rule or body in the form that `outputs`, which is not empty, gives it: flat, and
// without what is left out at the end. Fails if it does not fit them.
Tensor HeldToOutputs(std::span<const Output> outputs, Tensor result);

// The status of a run of `code` that ended in `failure`. `what` is "rule", "body" and so on.
absl::Status Located(const Failure& failure, const Code& code, const char* what, int line);

// Runs `steps`, and turns what they throw into a status. Waiting is no error.
template <typename Steps>
absl::Status Guarded(const Run& run, const Code& code, const char* what, Steps steps) {
  try {
    return steps();
  } catch (const Failure& failure) {
    return Located(failure, code, what, run.line);
  } catch (const Waiting&) {
    return absl::OkStatus();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(std::string("its C++ rule threw: ") + error.what());
  }
}

// The elements of `tensor` if they are known, else null.
const opforge::Tensor* ValueOf(Tensor tensor);

// Between tensors of numbers and lists. An integer that no dim can hold is read as unknown.
Optional<List<Dim>> NumbersAsDims(Tensor tensor);
opforge::Tensor TensorOf(List<Int> numbers, const TensorType& type);
opforge::Tensor TensorOf(List<double> numbers, const TensorType& type);
double RoundedTo(DType dtype, double number);

// Runs `code` on the types of a call whose rule has run.
absl::Status RunWithInputs(const OpDescriptor& op, const Code& code, const Attrs& attrs,
                           TypeReporter& reporter);
// CodeRunner::elements.
Ref<KnownValue> RunElements(const OpDescriptor& op, const Attrs& attrs, TypeReporter& reporter);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_RUN_H_
