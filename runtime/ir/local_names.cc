#include "opforge/ir/local_names.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "opforge/core/type_dims.h"
#include "opforge/ir/known.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

void Remove(const Type& type, DimNames& from) {
  DimNames names;
  CollectDimNames(type, names);
  for (const std::string& name : names) from.erase(name);
}

// Which of `open` are declared by a let in `body` or are in `local` already, and are not seen first
// in a variable that it captures.
DimNames FirstSeenInside(const ExprNode& body, DimNames open, DimNames local) {
  absl::flat_hash_set<const ExprNode*> seen = {&body};
  for (std::vector<const ExprNode*> waiting = {&body}; !waiting.empty() && !open.empty();) {
    const ExprNode& node = *waiting.back();
    waiting.pop_back();
    if (node.kind() == ExprKind::kVar) Remove(node.checked_type(), open);
    if (const auto* let = node.As<Let>()) {
      seen.insert(&let->var());
      DimNames declared;
      CollectDimNames(let->var().checked_type(), declared);
      Remove(let->value()->checked_type(), declared);
      local.merge(declared);
    } else if (const auto* function = node.As<Function>()) {
      for (const Expr& param : function->params()) seen.insert(param.get());
    }
    for (const Expr& child : node.children()) {
      if (seen.insert(child.get()).second) waiting.push_back(child.get());
    }
  }
  std::erase_if(local, [&](const std::string& name) { return !open.contains(name); });
  return local;
}

}  // namespace

absl::StatusOr<Type> TypeOfFunction(std::vector<Type> params, const Type& result,
                                    const ExprNode& body, const Type& declared,
                                    std::vector<Ref<TypeVar>> type_params) {
  Type returned = result;
  // The function returns only where the conditions of all its results hold.
  if (!declared && result->kind() == TypeKind::kTuple) {
    OPFORGE_ASSIGN_OR_RETURN(returned, SimplifyDims(result, FactsOf(body)));
  }
  DimNames local;
  if (returned->has_names() && (declared || body.has_binders())) {
    DimNames open;
    CollectDimNames(returned, open);
    std::erase_if(open, IsGeneratedName);
    for (size_t i = 0; i < params.size() && !open.empty(); ++i) Remove(params[i], open);
    CollectDimNames(declared, local);
    Remove(body.checked_type(), local);
    local = FirstSeenInside(body, std::move(open), std::move(local));
  }
  return FuncType::Make(std::move(params), returned, std::move(type_params), {},
                        {local.begin(), local.end()});
}

DimBindings RenamedByLet(const Type& declared, const Type& value) {
  if (!declared || !value || !declared->has_generated_names() || TypesEqual(declared, value)) {
    return {};
  }
  TypeBindings bindings;
  if (!MatchTypes({declared}, {value}, bindings).ok()) return {};
  DimNames names;
  CollectDimNames(declared, names);
  DimBindings renamed;
  for (const std::string& name : names) {
    const Dim& actual = bindings.dims.try_emplace(name, Dim::Unknown()).first->second;
    if (IsGeneratedName(name) && actual.name() != name) renamed.emplace(name, actual);
  }
  return renamed;
}

}  // namespace opforge
