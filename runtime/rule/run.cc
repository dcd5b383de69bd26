#include "opforge/rule/run.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/attrs.h"
#include "opforge/core/errors.h"
#include "opforge/ir/rule_runner.h"
#include "opforge/rule/messages.h"

namespace opforge::rule {

void Run::TooLong(Int count) {
  Fault("a list of {} items is longer than the {} that are allowed", {count, kMaxListLength});
}

void Run::TooSlow() { Fault("it takes more than the {} steps that are allowed", {kMaxSteps}); }

Run::Overflow& Run::overflow() {
  if (overflow_ == nullptr) overflow_ = std::make_unique<Overflow>();
  return *overflow_;
}

void Run::AddBlock(size_t bytes) {
  Overflow& more = overflow();
  const size_t size = std::max(bytes, std::max(more.bytes / 8, 4 * kFirstBlockBytes));
  more.bytes += size;
  if (more.bytes > kMaxRunBytes) {
    throw Failure{ValueError("it needs more than the ", kMaxRunBytes, " bytes that are allowed"),
                  true};
  }
  next_ = more.blocks.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
  end_ = next_ + size;
}

Dim Run::Keep(opforge::Dim dim) {
  const Dim borrowed(dim.bits());
  if (borrowed.is_plain() || dim.is_unknown()) return borrowed;
  kept_dims_ = new (Allocate(1, sizeof(KeptDim))) KeptDim{std::move(dim), kept_dims_};
  return borrowed;
}

const TypeNode* Run::Keep(Type type) {
  return overflow().types.emplace_back(std::move(type)).get();
}

const ExprNode* Run::Keep(Expr expr) {
  return overflow().exprs.emplace_back(std::move(expr)).get();
}

void* Allocate(Int count, Int item_size) { return Run::Current().Allocate(count, item_size); }

Int Steps(Int count) {
  if (count > 0) Run::Current().Spend(count);
  return count;
}

void UnexpectedNone() { Fault("a value has become None since it was tested"); }

Str CopyText(std::string_view text) {
  char* const data = static_cast<char*>(Allocate(static_cast<Int>(text.size()), 1));
  std::copy(text.begin(), text.end(), data);
  return Borrow({data, text.size()});
}

FunctionLine CurrentFunctionLine() {
  const FunctionLine* place = Run::Current().function_line;
  return place != nullptr ? *place : FunctionLine();
}

absl::Status Located(const Failure& failure, const Code& code, const char* what, int line) {
  if (!failure.is_fault || code.file == nullptr || line == 0) return failure.status;
  std::string inner;
  if (const FunctionLine& place = failure.place; place.function != nullptr && place.line != 0) {
    inner = absl::StrCat("line ", place.line, " of ", place.function, "(), ", place.file, ":",
                         place.first_line + place.line - 1, ", from ");
  }
  return Annotate(failure.status, "",
                  absl::StrCat(" (", inner, "line ", line, " of the ", what, ", ", code.file, ":",
                               code.line + line - 1, ")"));
}

namespace {

Operand& AddInput(const OpDescriptor& op, Operand* inputs, int32_t index, const TypeNode* type) {
  Operand& operand = *new (inputs + index) Operand{.form = {}, .index = index};
  Describe(operand, type);
  const Input& input = op.inputs[index];
  const bool plainly_fits = operand.form == Operand::Form::kTensor &&
                            input.form == InputForm::kTensor && (input.kinds & kTensorKind) != 0 &&
                            (input.dtypes & DTypeBit(operand.dtype)) != 0;
  if (plainly_fits) return operand;
  operand.is_omitted = input.optional && IsOmitted(type);
  if (!operand.is_omitted) CheckInput(input, type);
  return operand;
}

void AddInputs(Run& run, const TypeReporter& reporter) {
  const auto count = static_cast<int32_t>(reporter.num_inputs());
  Operand* const inputs = run.AllocateInputs(count);
  for (int32_t i = 0; i < count; ++i) AddInput(*run.op(), inputs, i, reporter.types()[i].get());
}

// What the code has returned, which must not be null.
Tensor ResultOf(const Run& run) {
  const std::span<const Output> outputs = run.op()->extras().outputs;
  return outputs.empty() ? run.result() : HeldToOutputs(outputs, run.result());
}

absl::Status AttemptRule(const OpDescriptor& op, const Attrs& attrs, TypeReporter& reporter,
                         StandIns& stand_ins) {
  Run run(attrs ? attrs.data() : nullptr, &op, &reporter);
  run.stand_ins = &stand_ins;
  return Guarded(run, op.rule, "rule", [&] {
    const auto count = static_cast<int32_t>(reporter.num_inputs());
    AddInputs(run, reporter);
    op.rule.function(run);
    Type result = TypeOf(ResultOf(run));
    if (!result || !result->is_complete()) return absl::OkStatus();
    return reporter.Assign(count, stand_ins.used() ? WithoutRanks(result) : std::move(result));
  });
}

absl::Status RunRule(const OpDescriptor& op, const Attrs& attrs, TypeReporter& reporter) {
  StandIns stand_ins;
  absl::Status first = AttemptRule(op, attrs, reporter, stand_ins);
  if (first.ok() || !stand_ins.used()) return first;
  while (stand_ins.Retry()) {
    if (AttemptRule(op, attrs, reporter, stand_ins).ok()) return absl::OkStatus();
  }
  return Annotate(first, "no rank that was tried for an unknown one fits; with rank 4, ");
}

// Runs `code` with `args` as the inputs, and then `finish`, unless the code has to wait for a type.
template <typename Finish>
absl::Status RunOnExprs(const OpDescriptor& op, const Code& code, const char* what,
                        const Attrs& attrs, absl::Span<const Expr> args, Finish finish) {
  Run run(attrs ? attrs.data() : nullptr, &op, nullptr);
  return Guarded(run, code, what, [&] {
    const auto count = static_cast<int32_t>(args.size());
    Operand* const inputs = run.AllocateInputs(count);
    for (int32_t i = 0; i < count; ++i) {
      AddInput(op, inputs, i, args[i]->checked_type().get()).expr = args[i].get();
    }
    code.function(run);
    finish(run);
    return absl::OkStatus();
  });
}

absl::StatusOr<Expr> RunBody(const OpDescriptor& op, const Attrs& attrs,
                             absl::Span<const Expr> args) {
  Expr result;
  OPFORGE_RETURN_IF_ERROR(RunOnExprs(op, *op.body, "body", attrs, args,
                                     [&](const Run& run) { result = ExprOf(ResultOf(run)); }));
  if (!result) return TypeCheckError("its body needs the types of its inputs");
  return result;
}

absl::StatusOr<Expr> RunDowngrade(const OpDescriptor& op, const Code& code, const Attrs& attrs,
                                  absl::Span<const Expr> args) {
  Expr result;
  OPFORGE_RETURN_IF_ERROR(RunOnExprs(op, code, "downgrade", attrs, args, [&](const Run& run) {
    if (run.result() != nullptr) result = ExprOf(ResultOf(run));
  }));
  return result;
}

absl::StatusOr<bool> RunEffects(const OpDescriptor& op, const Attrs& attrs,
                                absl::Span<const Expr> args) {
  bool answer = true;
  OPFORGE_RETURN_IF_ERROR(RunOnExprs(op, *op.extras().effects, "effects", attrs, args,
                                     [&](const Run& run) { answer = run.answer(); }));
  return answer;
}

}  // namespace

constinit const CodeRunner kCodeRunner = {.rule = RunRule,
                                          .body = RunBody,
                                          .downgrade = RunDowngrade,
                                          .effects = RunEffects,
                                          .elements = RunElements};

absl::Status RunWithInputs(const OpDescriptor& op, const Code& code, const Attrs& attrs,
                           TypeReporter& reporter) {
  Run run(attrs ? attrs.data() : nullptr, &op, &reporter);
  return Guarded(run, code, "elements", [&] {
    AddInputs(run, reporter);
    code.function(run);
    return absl::OkStatus();
  });
}

absl::Status RunCheck(const Code& code, const void* data) {
  Run run(data, nullptr, nullptr);
  return Guarded(run, code, "check", [&] {
    code.function(run);
    return absl::OkStatus();
  });
}

}  // namespace opforge::rule
