// The parts of unify.h that match a function's parameters with a call's arguments.

#include <algorithm>
#include <optional>

#include "opforge/core/errors.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

// For a `pattern` that is slope * name + offset: the value of `name` that makes it `actual`.
absl::StatusOr<Dim> SolveLinear(const Dim& pattern, const std::string& name, const Dim& actual,
                                const DimBindings& known) {
  OPFORGE_ASSIGN_OR_RETURN(Dim offset, dims::Substitute(pattern, {{name, 0}}));
  OPFORGE_ASSIGN_OR_RETURN(const Dim scaled, dims::Sub(pattern, offset));
  OPFORGE_ASSIGN_OR_RETURN(Dim slope, dims::Substitute(scaled, {{name, 1}}));
  OPFORGE_ASSIGN_OR_RETURN(const Dim variable, Dim::Named(name));
  OPFORGE_ASSIGN_OR_RETURN(const Dim linear, dims::Mul(slope, variable));
  if (linear != scaled) return ValueError("not linear");
  OPFORGE_ASSIGN_OR_RETURN(offset, dims::Substitute(offset, known));
  OPFORGE_ASSIGN_OR_RETURN(slope, dims::Substitute(slope, known));
  OPFORGE_ASSIGN_OR_RETURN(const Dim rest, dims::Sub(actual, offset));
  return dims::FloorDiv(rest, slope);
}

// Each method returns false if the match is impossible.
class Matcher {
 public:
  explicit Matcher(TypeBindings& bindings) : bindings_(bindings) {}

  // Binds what stands alone. Expressions and functions wait for Finish, when more is known.
  bool Match(const Type& pattern, const Type& actual) {
    if (!pattern || !actual || (pattern == actual && pattern->is_static())) return true;
    if (const auto* variable = pattern->As<TypeVar>()) return MatchVariable(*variable, actual);
    if (pattern->kind() == TypeKind::kUnranked || actual->kind() == TypeKind::kUnranked) {
      return DTypeOfTensor(pattern.get()) == DTypeOfTensor(actual.get());
    }
    if (pattern->kind() != actual->kind()) return false;
    if (const auto* tensor = pattern->As<TensorType>()) {
      const TensorType& other = *actual->As<TensorType>();
      return tensor->dtype() == other.dtype() &&
             std::ranges::equal(tensor->shape(), other.shape(),
                                [&](const Dim& a, const Dim& b) { return MatchDim(a, b); });
    }
    if (pattern->kind() != TypeKind::kFunc) {
      return MatchAll(AsCompound(*pattern)->parts(), AsCompound(*actual)->parts());
    }
    functions_.emplace_back(pattern, actual);
    return true;
  }

  bool Finish() {
    if (!SolveExpressions()) return false;
    while (!functions_.empty()) {
      for (const auto& [pattern, actual] : std::exchange(functions_, {})) {
        if (!MatchFunction(pattern, actual)) return false;
      }
    }
    return SolveExpressions();
  }

  const std::string& reason() const { return reason_; }

 private:
  bool MatchAll(std::span<const Type> patterns, std::span<const Type> actuals) {
    return std::ranges::equal(patterns, actuals,
                              [&](const Type& a, const Type& b) { return Match(a, b); });
  }

  bool MatchVariable(const TypeVar& variable, const Type& actual) {
    for (auto& [candidate, bound] : bindings_.vars) {
      if (candidate != &variable) continue;
      absl::StatusOr<Type> both = UnifyTypes(bound, actual);
      if (!both.ok()) return Fail(variable.name(), " is already ", ToString(bound));
      bound = *std::move(both);
      return true;
    }
    return actual.get() == &variable;
  }

  bool MatchDim(const Dim& pattern, const Dim& actual) {
    if (!pattern.is_symbolic()) return dims::Equal(pattern, actual) != Truth::kFalse;
    if (pattern.name().empty()) {
      expressions_.emplace_back(pattern, actual);
      return true;
    }
    Dim& bound = bindings_.dims.try_emplace(std::string(pattern.name()), actual).first->second;
    std::optional<Dim> both = dims::Unify(bound, actual);
    if (!both) return Fail(pattern, " is already ", bound);
    bound = *std::move(both);
    return true;
  }

  // Solves each expression with one open name, and checks each with none, while that makes
  // progress.
  bool SolveExpressions() {
    for (size_t before = SIZE_MAX; expressions_.size() < before;) {
      before = expressions_.size();
      for (auto& [pattern, actual] : std::exchange(expressions_, {})) {
        DimNames open;
        dims::CollectNames(pattern, open);
        std::erase_if(open, [&](const std::string& name) { return bindings_.dims.contains(name); });
        if (open.size() == 1) {
          absl::StatusOr<Dim> root = SolveLinear(pattern, *open.begin(), actual, bindings_.dims);
          if (root.ok()) {
            if (dims::Less(*root, 0) == Truth::kTrue) return Fail(pattern, " cannot be ", actual);
            bindings_.dims.emplace(*open.begin(), *std::move(root));
            open.clear();
          }
        }
        if (!open.empty()) {
          expressions_.emplace_back(std::move(pattern), std::move(actual));
          continue;
        }
        const absl::StatusOr<Dim> value = dims::Substitute(pattern, bindings_.dims);
        if (!value.ok() || dims::Equal(*value, actual) == Truth::kFalse) {
          return Fail(pattern, " cannot be ", actual);
        }
      }
    }
    return true;
  }

  // The actual function must take what the pattern would be called with, and give what it gives.
  bool MatchFunction(const Type& pattern, const Type& actual) {
    const FuncType& wanted = *pattern->As<FuncType>();
    const FuncType& given = *actual->As<FuncType>();
    if (wanted.parts().size() != given.parts().size()) return false;
    if (!wanted.type_params().empty()) return UnifyTypes(pattern, actual).ok();
    std::vector<Type> args;
    for (size_t i = 0; i < wanted.arg_types().size(); ++i) {
      const Type& offered = given.arg_types()[i];
      if (!offered->has_names() && !Match(wanted.arg_types()[i], offered)) return false;
      absl::StatusOr<Type> arg = SubstituteType(wanted.arg_types()[i], bindings_);
      if (!arg.ok()) return false;
      args.push_back(*std::move(arg));
    }
    const absl::StatusOr<Type> result = ResultOfCall(actual, args);
    return result.ok() && Match(wanted.ret_type(), *result);
  }

  template <typename... Pieces>
  bool Fail(const Pieces&... pieces) {
    reason_ = absl::StrCat(": ", pieces...);
    return false;
  }

  TypeBindings& bindings_;
  std::vector<std::pair<Dim, Dim>> expressions_;
  std::vector<std::pair<Type, Type>> functions_;
  std::string reason_;
};

absl::StatusOr<std::vector<Type>> SubstituteAll(std::span<const Type> types,
                                                const TypeBindings& bindings) {
  std::vector<Type> result;
  for (const Type& type : types) {
    OPFORGE_ASSIGN_OR_RETURN(result.emplace_back(), SubstituteType(type, bindings));
  }
  return result;
}

// The names in a function's argument types, and its type parameters, are its own.
absl::StatusOr<Type> SubstituteInFunction(const FuncType& function, TypeBindings bindings) {
  DimNames own;
  for (const Type& arg : function.arg_types()) CollectDimNames(arg, own);
  for (const std::string& name : own) bindings.dims.erase(name);
  for (const Ref<TypeVar>& param : function.type_params()) {
    std::erase_if(bindings.vars, [&](const auto& pair) { return pair.first == param.get(); });
  }
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> args, SubstituteAll(function.arg_types(), bindings));
  OPFORGE_ASSIGN_OR_RETURN(Type result, SubstituteType(function.ret_type(), bindings));
  return FuncType::Make(std::move(args), std::move(result),
                        {function.type_params().begin(), function.type_params().end()});
}

}  // namespace

absl::Status MatchTypes(absl::Span<const Type> patterns, absl::Span<const Type> actuals,
                        TypeBindings& bindings) {
  if (patterns.size() != actuals.size()) {
    return TypeCheckError("it takes ", patterns.size(), " arguments, not ", actuals.size());
  }
  Matcher matcher(bindings);
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (!matcher.Match(patterns[i], actuals[i])) {
      return TypeCheckError(patterns.size() > 1 ? absl::StrCat("args[", i, "]: ") : "", "expected ",
                            ToString(patterns[i]), ", not ", ToString(actuals[i]),
                            matcher.reason());
    }
  }
  if (matcher.Finish()) return absl::OkStatus();
  return TypeCheckError("expected ", ListToString(patterns), ", not ", ListToString(actuals),
                        matcher.reason());
}

absl::StatusOr<Type> SubstituteType(const Type& type, const TypeBindings& bindings) {
  if (!type || !type->has_names()) return type;
  if (const auto* tensor = type->As<TensorType>()) {
    std::vector<Dim> shape;
    for (const Dim& dim : tensor->shape()) {
      OPFORGE_ASSIGN_OR_RETURN(shape.emplace_back(), dims::Substitute(dim, bindings.dims));
    }
    return TensorType::Make(shape, tensor->dtype());
  }
  if (const auto* function = type->As<FuncType>()) return SubstituteInFunction(*function, bindings);
  if (const CompoundType* container = AsCompound(*type)) {
    OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> parts, SubstituteAll(container->parts(), bindings));
    return MakeContainerType(type->kind(), std::move(parts));
  }
  for (const auto& [variable, bound] : bindings.vars) {
    if (variable == type.get() && bound) return bound;
  }
  return type;
}

void CollectDimNames(const Type& type, DimNames& names) {
  if (!type || !type->has_names() || type->kind() == TypeKind::kVar) return;
  if (const auto* tensor = type->As<TensorType>()) {
    for (const Dim& dim : tensor->shape()) dims::CollectNames(dim, names);
    return;
  }
  for (const Type& part : static_cast<const CompoundType&>(*type).parts()) {
    CollectDimNames(part, names);
  }
}

absl::StatusOr<TypeBindings> BindCall(const FuncType& callee, absl::Span<const Type> args) {
  TypeBindings bindings;
  for (const Ref<TypeVar>& param : callee.type_params()) {
    bindings.vars.emplace_back(param.get(), nullptr);
  }
  OPFORGE_RETURN_IF_ERROR(MatchTypes(callee.arg_types(), args, bindings));
  DimNames own;
  for (const Type& arg : callee.arg_types()) CollectDimNames(arg, own);
  for (const std::string& name : own) bindings.dims.try_emplace(name, Dim::Unknown());
  return bindings;
}

absl::StatusOr<Type> ResultOfCall(const Type& callee, absl::Span<const Type> args) {
  const FuncType* function = callee ? callee->As<FuncType>() : nullptr;
  if (function == nullptr) return TypeCheckError(ToString(callee), " cannot be called");
  const absl::StatusOr<TypeBindings> bindings = BindCall(*function, args);
  absl::StatusOr<Type> result =
      bindings.ok() ? SubstituteType(function->ret_type(), *bindings) : bindings.status();
  if (result.ok()) return result;
  return AsTypeCheckError(Annotate(
      result.status(), "",
      absl::StrCat("\n  in a call of ", ToString(callee), " with (", ListToString(args), ")")));
}

}  // namespace opforge
