#include "opforge/eval/evaluate.h"

#include <algorithm>
#include <vector>

#include "opforge/passes/infer_type.h"
#include "runtime/eval/program.h"

namespace opforge {
namespace {

absl::Status FindDefaults(Program& program) {
  const Function& function = *program.entry_function;
  const Value* attribute = function.GetAttribute(kDefaultsAttr);
  const Value::Map* by_name = attribute != nullptr ? attribute->As<Value::Map>() : nullptr;
  if (by_name == nullptr) return absl::OkStatus();
  program.defaults.resize(function.params().size());
  for (size_t i = 0; i < function.params().size(); ++i) {
    const auto found = by_name->find(function.param(i).name());
    if (found == by_name->end()) continue;
    const auto* tensor = found->second.As<Tensor>();
    if (tensor == nullptr) return WrongKindError("the default of ", found->first, " is no tensor");
    program.defaults[i] = *tensor;
  }
  return absl::OkStatus();
}

// The type of a sequence no longer shows the sizes in which its items differ.
absl::Status CheckItems(const Type& declared, const Datum& datum) {
  const CompoundType* compound = AsCompound(*declared);
  if (compound == nullptr || !datum.has_value() || datum.type()->kind() != declared->kind() ||
      datum.is_function()) {
    return absl::OkStatus();
  }
  for (size_t i = 0; i < datum.items().size(); ++i) {
    if (datum.is_tuple() && i >= compound->parts().size()) break;
    const Type& part = compound->parts()[datum.is_tuple() ? i : 0];
    const Type actual(datum.items()[i].type());
    if (datum.is_sequence() && DTypeOfTensor(part.get()) && !UnifyTypes(part, actual).ok()) {
      return TypeCheckError("item ", i, ": expected ", ToString(part), ", not ", ToString(actual));
    }
    OPFORGE_RETURN_IF_ERROR(CheckItems(part, datum.items()[i]));
  }
  return absl::OkStatus();
}

absl::Status CheckSequences(const Function& function, absl::Span<const Datum> args) {
  for (size_t i = 0; i < std::min(args.size(), function.params().size()); ++i) {
    if (args[i].is_tensor()) continue;
    const Var& param = function.param(i);
    OPFORGE_RETURN_IF_ERROR(Annotate(CheckItems(param.checked_type(), args[i]),
                                     absl::StrCat("the argument ", param.name(), ": ")));
  }
  return absl::OkStatus();
}

absl::StatusOr<Datum> ForCaller(absl::StatusOr<Datum> result) {
  if (!result.ok() || (result->is_tensor() && result->tensor().is_exclusive())) return result;
  return std::move(*result).IntoExclusive();
}

}  // namespace

absl::StatusOr<Executable> Executable::Prepare(const Expr& function,
                                               const PrepareOptions& options) {
  if (!function) return WrongKindError("the expression is null");
  Ref<Function> entry(function->As<Function>());
  if (!entry) {
    OPFORGE_ASSIGN_OR_RETURN(entry, Function::Make({}, function));
  }
  if (entry->is_typed() && !entry->has_globals()) {
    OPFORGE_ASSIGN_OR_RETURN(entry, InferType(entry));
    return Make(std::move(entry), Module(), options);
  }
  // Alone, a function has no globals to call, not even one called `main`.
  constexpr const char* kName = "<function>";
  OPFORGE_ASSIGN_OR_RETURN(const Module module, Module::Make({{kName, entry}}));
  return Prepare(module, kName, options);
}

absl::StatusOr<Executable> Executable::Prepare(const Module& module, std::string_view entry,
                                               const PrepareOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, InferType(module));
  OPFORGE_ASSIGN_OR_RETURN(Ref<Function> function, typed.Get(entry));
  return Make(std::move(function), typed, options);
}

absl::StatusOr<Executable> Executable::Make(Ref<Function> entry, const Module& module,
                                            const PrepareOptions& options) {
  auto program = std::make_shared<Program>();
  OPFORGE_RETURN_IF_ERROR(Compile(std::move(entry), module, options, *program));
  OPFORGE_RETURN_IF_ERROR(FindDefaults(*program));
  return Executable(std::move(program));
}

const Function& Executable::function() const { return *program_->entry_function; }

bool Executable::is_brief() const { return program_->brief; }

const Tensor* Executable::default_of(size_t param) const {
  const std::vector<Tensor>& defaults = program_->defaults;
  return param < defaults.size() && defaults[param] ? &defaults[param] : nullptr;
}

absl::StatusOr<Datum> Executable::Run(absl::Span<const Datum> args) const {
  if (!program_->defaults.empty()) {
    std::vector<Datum> copies(args.begin(), args.end());
    return Consume(absl::MakeSpan(copies));
  }
  OPFORGE_RETURN_IF_ERROR(CheckSequences(function(), args));
  return ForCaller(Interpret(*program_, args));
}

absl::StatusOr<Datum> Executable::Consume(absl::Span<Datum> args) const {
  OPFORGE_RETURN_IF_ERROR(CheckSequences(function(), args));
  std::vector<Datum> all(std::max(args.size(), program_->defaults.size()));
  for (size_t i = 0; i < all.size(); ++i) {
    if (i < args.size()) all[i] = std::exchange(args[i], Datum());
    if (!all[i].has_value() && default_of(i) != nullptr) all[i] = *default_of(i);
  }
  return ForCaller(InterpretConsuming(*program_, absl::MakeSpan(all)));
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
