#include "opforge/eval/evaluate.h"

#include "opforge/passes/infer_type.h"
#include "runtime/eval/program.h"

namespace opforge {

absl::StatusOr<Executable> Executable::Prepare(const Expr& function) {
  if (!function) return WrongKindError("the expression is null");
  Ref<Function> entry(function->As<Function>());
  if (!entry) {
    OPFORGE_ASSIGN_OR_RETURN(entry, Function::Make({}, function));
  }
  // Alone, a function has no globals to call, not even one called `main`.
  constexpr const char* kName = "<function>";
  OPFORGE_ASSIGN_OR_RETURN(const Module module, Module::Make({{kName, entry}}));
  return Prepare(module, kName);
}

absl::StatusOr<Executable> Executable::Prepare(const Module& module, std::string_view entry) {
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, InferType(module));
  auto program = std::make_shared<Program>();
  OPFORGE_RETURN_IF_ERROR(Compile(typed, entry, *program));
  return Executable(std::move(program));
}

const Function& Executable::function() const { return *program_->entry_function; }

bool Executable::is_brief() const { return program_->brief; }

absl::StatusOr<Datum> Executable::Run(absl::Span<const Datum> args) const {
  return Interpret(*program_, args);
}

absl::StatusOr<Datum> Evaluate(const Expr& function, absl::Span<const Datum> args) {
  OPFORGE_ASSIGN_OR_RETURN(const Executable executable, Executable::Prepare(function));
  return executable.Run(args);
}

absl::StatusOr<Datum> Evaluate(const Module& module, absl::Span<const Datum> args) {
  OPFORGE_ASSIGN_OR_RETURN(const Executable executable, Executable::Prepare(module));
  return executable.Run(args);
}

}  // namespace opforge
