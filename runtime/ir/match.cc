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

// The entry of `bindings` for `type`, if that is a variable which is not bound yet.
const Type* OpenEntry(const Type& type, const TypeBindings& bindings) {
  const auto found = std::ranges::find_if(
      bindings.vars, [&](const auto& entry) { return entry.first == type.get() && !entry.second; });
  return found != bindings.vars.end() ? &found->second : nullptr;
}

// The variables in `type` that are not bound yet, each once.
std::vector<Ref<TypeVar>> OpenVariables(const Type& type, const TypeBindings& bindings) {
  std::vector<Ref<TypeVar>> open;
  if (!type || !type->has_names() || bindings.vars.empty()) return open;
  if (OpenEntry(type, bindings) != nullptr) open.emplace_back(type->As<TypeVar>());
  const CompoundType* compound = AsCompound(*type);
  for (const Type& part : compound != nullptr ? compound->parts() : std::span<const Type>()) {
    for (Ref<TypeVar>& variable : OpenVariables(part, bindings)) {
      if (std::ranges::find(open, variable) == open.end()) open.push_back(std::move(variable));
    }
  }
  return open;
}

// Replaces the type variables alone, in a type whose dims are not the pattern's.
absl::StatusOr<Type> Resolve(const Type& type, const TypeBindings& bindings) {
  return SubstituteType(type, {{}, bindings.vars});
}

// `function` over new type variables, to which `renamed` maps its own, and which `open` leaves
// open.
absl::StatusOr<Ref<FuncType>> Instantiate(const FuncType& function, TypeBindings& renamed,
                                          TypeBindings& open) {
  if (function.type_params().empty()) return Ref<FuncType>(&function);
  for (const Ref<TypeVar>& param : function.type_params()) {
    const Ref<TypeVar>& fresh = open.made.emplace_back(TypeVar::Make(param->name()));
    renamed.vars.emplace_back(param.get(), fresh);
    open.vars.emplace_back(fresh.get(), nullptr);
  }
  std::vector<Type> args;
  for (const Type& arg : function.arg_types()) {
    OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), SubstituteType(arg, renamed));
  }
  OPFORGE_ASSIGN_OR_RETURN(Type result, SubstituteType(function.ret_type(), renamed));
  return FuncType::Make(std::move(args), std::move(result), {}, {}, function.result_names());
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
      auto next = std::ranges::find_if_not(
          functions_, [&](const auto& function) { return WaitsForAnother(function); });
      if (next == functions_.end()) next = functions_.begin();
      const auto [pattern, actual] = std::move(*next);
      functions_.erase(next);
      if (!MatchFunction(pattern, actual)) return false;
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
    const auto entry =
        std::ranges::find(bindings_.vars, &variable, &std::pair<const TypeVar*, Type>::first);
    if (entry == bindings_.vars.end()) return actual.get() == &variable;
    Link(entry->second ? entry->second : Type(&variable), actual);
    const Type given = Resolve(actual, bindings_).value_or(actual);
    if (!entry->second) return given.get() == &variable || !given->is_complete();
    absl::StatusOr<Type> both = UnifyTypes(entry->second, given);
    if (!both.ok()) both = UnifyTypes(given, entry->second);
    if (!both.ok()) return Fail(variable.name(), " is already ", ToString(entry->second));
    entry->second = *std::move(both);
    return true;
  }

  // Binds the open variables of either type to the parts of the other. It checks nothing else.
  void Link(const Type& given_a, const Type& given_b) {
    if (bindings_.vars.empty()) return;
    const Type a = Resolve(given_a, bindings_).value_or(nullptr);
    const Type b = Resolve(given_b, bindings_).value_or(nullptr);
    if (!a || !b || a == b || Bind(a, b) || Bind(b, a)) return;
    if (a->kind() != b->kind() || AsCompound(*a) == nullptr ||
        !(a->has_names() || b->has_names())) {
      return;
    }
    const std::span<const Type> left = AsCompound(*a)->parts();
    const std::span<const Type> right = AsCompound(*b)->parts();
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) Link(left[i], right[i]);
  }

  // No bound type ever holds a variable that is bound.
  bool Bind(const Type& variable, const Type& type) {
    if (OpenEntry(variable, bindings_) == nullptr) return false;
    const std::vector<Ref<TypeVar>> inside = OpenVariables(type, bindings_);
    if (std::ranges::find(inside, variable.get(), &Ref<TypeVar>::get) != inside.end()) return false;
    const TypeBindings one{{}, {{variable->As<TypeVar>(), type}}};
    for (auto& [other, bound] : bindings_.vars) {
      bound = other == variable.get() ? type : SubstituteType(bound, one).value_or(bound);
    }
    return true;
  }

  // Whether the result of another function would tell what this one is called with.
  bool WaitsForAnother(const std::pair<Type, Type>& function) const {
    for (const Type& arg : function.first->As<FuncType>()->arg_types()) {
      for (const Ref<TypeVar>& variable : OpenVariables(arg, bindings_)) {
        for (const auto& other : functions_) {
          const auto given = OpenVariables(other.first->As<FuncType>()->ret_type(), bindings_);
          if (&other != &function && std::ranges::find(given, variable) != given.end()) return true;
        }
      }
    }
    return false;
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
    TypeBindings renamed;
    const absl::StatusOr<Ref<FuncType>> instance = Instantiate(given, renamed, bindings_);
    if (!instance.ok()) return false;
    const auto substituted = [&](const Type& type) {
      return SubstituteType(type, bindings_).value_or(nullptr);
    };
    for (size_t i = 0; i < wanted.arg_types().size(); ++i) {
      const Type& offered = (*instance)->arg_types()[i];
      if (!offered->has_names() && !Match(wanted.arg_types()[i], offered)) return false;
      Link(substituted(wanted.arg_types()[i]), offered);
    }
    std::vector<Type> args;
    for (const Type& arg : wanted.arg_types()) {
      if (!args.emplace_back(substituted(arg))) return false;
    }
    // The instance is only needed to carry open variables through.
    const bool is_open = std::ranges::any_of(
        args, [&](const Type& arg) { return !OpenVariables(arg, bindings_).empty(); });
    const absl::StatusOr<Type> result =
        ResultOfCall(is_open ? Resolve(*instance, bindings_).value_or(nullptr) : actual, args);
    if (!result.ok()) return false;
    Link(substituted(wanted.ret_type()), *result);
    return Match(wanted.ret_type(), Resolve(*result, bindings_).value_or(*result));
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

// Makes each function within `type` generic in the `open` variables that it holds.
absl::StatusOr<Type> Generalize(const Type& type, const TypeBindings& bindings) {
  const std::vector<Ref<TypeVar>> open = OpenVariables(type, bindings);
  if (open.empty()) return type;
  if (type->kind() == TypeKind::kVar) {
    return TypeCheckError("nothing decides the type parameter ", open[0]->name());
  }
  std::vector<Type> parts(AsCompound(*type)->parts().begin(), AsCompound(*type)->parts().end());
  if (const auto* function = type->As<FuncType>()) {
    std::vector<Ref<TypeVar>> params = open;
    params.insert(params.end(), function->type_params().begin(), function->type_params().end());
    parts.pop_back();
    return FuncType::Make(std::move(parts), function->ret_type(), std::move(params), {},
                          function->result_names());
  }
  for (Type& part : parts) {
    OPFORGE_ASSIGN_OR_RETURN(part, Generalize(part, bindings));
  }
  return MakeContainerType(type->kind(), std::move(parts));
}

// A dim of the result that is written as one of a parameter is the argument's, even if the names in
// it could not be solved for.
void PairDims(const Type& pattern, const Type& actual, std::vector<std::pair<Dim, Dim>>& pairs) {
  if (!actual || !pattern->has_names() || pattern->kind() != actual->kind()) return;
  if (const auto* tensor = pattern->As<TensorType>()) {
    for (int i = 0; i < tensor->rank(); ++i) {
      pairs.emplace_back(tensor->shape()[i], actual->As<TensorType>()->shape()[i]);
    }
  } else if (pattern->kind() != TypeKind::kFunc && pattern->kind() != TypeKind::kVar) {
    for (size_t i = 0; i < AsCompound(*pattern)->parts().size(); ++i) {
      PairDims(AsCompound(*pattern)->parts()[i], AsCompound(*actual)->parts()[i], pairs);
    }
  }
}

// What a name that could not be solved for stands for: itself, if each parameter's dim that holds
// it is given as it is written, which is so for a closure over the caller's sizes.
Dim Unsolved(const std::string& name, std::span<const std::pair<Dim, Dim>> pairs) {
  bool is_given = false;
  for (const auto& [pattern, actual] : pairs) {
    DimNames names;
    dims::CollectNames(pattern, names);
    if (!names.contains(name)) continue;
    if (pattern != actual) return Dim::Unknown();
    is_given = true;
  }
  return is_given ? *Dim::Named(name) : Dim::Unknown();
}

absl::StatusOr<Type> TypeOfCall(const FuncType& callee, absl::Span<const Type> args,
                                ResultNames names) {
  OPFORGE_ASSIGN_OR_RETURN(TypeBindings bindings, BindCall(callee, args));
  for (const std::string& name : callee.result_names()) {
    bindings.dims.emplace(name, names == ResultNames::kNew ? dims::NewName() : Dim::Unknown());
  }
  OPFORGE_ASSIGN_OR_RETURN(Type result, SubstituteType(callee.ret_type(), bindings));
  if (result->has_unknown_dims() && result->kind() != TypeKind::kFunc) {
    std::vector<std::pair<Dim, Dim>> pairs;
    for (size_t i = 0; i < args.size(); ++i) PairDims(callee.arg_types()[i], args[i], pairs);
    OPFORGE_ASSIGN_OR_RETURN(
        const Type paired, MapDims(callee.ret_type(), [&](const Dim& dim) {
          const auto found = std::ranges::find(pairs, dim, &std::pair<Dim, Dim>::first);
          return found != pairs.end() && dim.is_symbolic() ? found->second : Dim::Unknown();
        }));
    result = UnifyTypes(result, paired).value_or(result);
  }
  return Generalize(result, bindings);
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

absl::StatusOr<TypeBindings> BindCall(const FuncType& callee, absl::Span<const Type> args) {
  // The arguments of a recursive call hold the callee's own type parameters, so it gets others.
  TypeBindings bindings;
  TypeBindings renamed;
  OPFORGE_ASSIGN_OR_RETURN(const Ref<FuncType> instance, Instantiate(callee, renamed, bindings));
  OPFORGE_RETURN_IF_ERROR(MatchTypes(instance->arg_types(), args, bindings));
  for (const auto& [param, fresh] : renamed.vars) {
    OPFORGE_ASSIGN_OR_RETURN(Type bound, Resolve(fresh, bindings));
    bindings.vars.emplace_back(param, std::move(bound));
  }
  DimNames own;
  for (const Type& arg : callee.arg_types()) CollectDimNames(arg, own);
  std::erase_if(own, [&](const std::string& name) { return bindings.dims.contains(name); });
  std::vector<std::pair<Dim, Dim>> pairs;
  for (size_t i = 0; i < args.size() && !own.empty(); ++i) {
    PairDims(callee.arg_types()[i], args[i], pairs);
  }
  for (const std::string& name : own) bindings.dims.emplace(name, Unsolved(name, pairs));
  return bindings;
}

absl::StatusOr<Type> ResultOfCall(const Type& callee, absl::Span<const Type> args,
                                  ResultNames names) {
  const FuncType* function = callee ? callee->As<FuncType>() : nullptr;
  if (function == nullptr) return TypeCheckError(ToString(callee), " cannot be called");
  absl::StatusOr<Type> result = TypeOfCall(*function, args, names);
  if (result.ok()) return result;
  return AsTypeCheckError(Annotate(
      result.status(), "",
      absl::StrCat("\n  in a call of ", ToString(callee), " with (", ListToString(args), ")")));
}

}  // namespace opforge
