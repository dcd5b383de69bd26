// StructuralEqual and AssertStructuralEqual, from structural.h.

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "opforge/core/reflection.h"
#include "opforge/ir/op.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/scopes.h"
#include "opforge/passes/structural.h"

namespace opforge {
namespace {

using Id = Topology::Id;

struct Difference {
  // Each step starts with a dot or a bracket.
  std::string path;
  std::string left;
  std::string right;
};
using Outcome = std::optional<Difference>;

std::string Describe(const ExprNode& node) {
  if (const auto* op = node.As<Op>()) {
    return op == &op->newest() ? op->name() : absl::StrCat(op->name(), " of version ", op->since());
  }
  if (const auto* var = node.As<Var>()) return "%" + var->name();
  if (const auto* global = node.As<GlobalVar>()) return "@" + global->name();
  const auto* call = node.As<Call>();
  if (call != nullptr && call->op() != nullptr) return "a call of " + call->op()->name();
  return absl::StrCat("a ", NameOf(node.kind()));
}

// The step from a node to its child, in the names that Python gives them.
std::string StepTo(const ExprNode& node, size_t child) {
  constexpr const char* kLetParts[] = {".var", ".value", ".body"};
  constexpr const char* kIfParts[] = {".cond", ".true_branch", ".false_branch"};
  switch (node.kind()) {
    case ExprKind::kCall:
      return child == 0 ? ".op" : absl::StrCat(".args[", child - 1, "]");
    case ExprKind::kTuple:
      return absl::StrCat(".fields[", child, "]");
    case ExprKind::kLet:
      return kLetParts[child];
    case ExprKind::kIf:
      return kIfParts[child];
    case ExprKind::kFunction:
      return child == NumBoundVars(node) ? ".body" : absl::StrCat(".params[", child, "]");
    default:
      return ".tuple_value";
  }
}

Outcome CompareDicts(const Value::Map& a, const Value::Map& b) {
  const auto text = [](const Value::Map& map, const std::string& key) {
    return map.contains(key) ? map.at(key).ToString() : "nothing";
  };
  for (const Value::Map* side : {&a, &b}) {
    for (const auto& [key, value] : *side) {
      if (a.contains(key) && b.contains(key) && a.at(key) == b.at(key)) continue;
      return Difference{absl::StrCat(".attrs[\"", key, "\"]"), text(a, key), text(b, key)};
    }
  }
  return std::nullopt;
}

Outcome CompareAttrs(const Attrs& a, const Attrs& b) {
  if (a == b) return std::nullopt;
  if (Outcome entry = CompareDicts(DictOf(a), DictOf(b))) return entry;
  if (a && b && &a.type() == &b.type()) {
    for (const Field& field : a.type().fields) {
      if (StoredEqual(*field.type, a.data(field), b.data(field))) continue;
      return Difference{absl::StrCat(".attrs.", field.name),
                        ReadValue(*field.type, a.data(field)).ToString(),
                        ReadValue(*field.type, b.data(field)).ToString()};
    }
  }
  return Difference{".attrs", a.ToString(), b.ToString()};
}

Outcome CompareCounts(const char* path, const char* unit, int64_t a, int64_t b) {
  if (a == b) return std::nullopt;
  return Difference{path, absl::StrCat(a, unit), absl::StrCat(b, unit)};
}

// Whether it is a call that has effects of its own, or calls a function.
bool MayRunEffects(const ExprNode& node) {
  const auto* call = node.As<Call>();
  if (call == nullptr || call->op() == nullptr) return call != nullptr;
  const auto is_function = [](const Argument& input) { return input.type_info == "Function"; };
  return std::ranges::any_of(call->op()->arguments(), is_function) ||
         (call->op()->info().may_have_effects &&
          call->op()->HasEffects(call->args(), call->attrs()).value_or(true));
}

// Walks both graphs in step. Nodes found equal join one class, and a class is never compared with
// itself, so the walk is linear however differently the two sides share their nodes.
class Walk {
 public:
  // `has_effects` says whether a function that the graphs call may have some.
  Walk(const ScopedGraph& a, const ScopedGraph& b, bool has_effects)
      : a_(a),
        b_(b),
        has_effects_(has_effects),
        classes_(a.size() + b.size()),
        is_paired_(classes_.size()) {
    std::iota(classes_.begin(), classes_.end(), 0);
  }

  Outcome Run() {
    Outcome outcome = Enter(a_.root(), b_.root(), false);
    while (!outcome && !path_.empty()) {
      Visit& visit = path_.back();
      if (visit.next_child < a_.children(visit.a).size()) {
        const uint32_t i = visit.next_child++;
        outcome = Enter(a_.children(visit.a)[i], b_.children(visit.b)[i],
                        i < NumBoundVars(a_.node(visit.a)));
        continue;
      }
      const Visit done = visit;
      path_.pop_back();
      outcome = Leave(a_.node(done.a), b_.node(done.b));
      classes_[Find(done.a)] = Find(a_.size() + done.b);
    }
    if (outcome) outcome->path.insert(0, PathText());
    return outcome;
  }

 private:
  struct Visit {
    Id a;
    Id b;
    uint32_t next_child = 0;
  };

  uint32_t Find(uint32_t id) {
    while (classes_[id] != id) id = classes_[id] = classes_[classes_[id]];
    return id;
  }

  Outcome CompareTypes(const char* path, const Type& a, const Type& b) const {
    if (TypesEqual(a.get(), b.get(), type_params_)) return std::nullopt;
    return Difference{path, ToString(a), ToString(b)};
  }

  Outcome Enter(Id a, Id b, bool binding) {
    const ExprNode& x = a_.node(a);
    const ExprNode& y = b_.node(b);
    if (!binding && Find(a) == Find(a_.size() + b)) return std::nullopt;
    bool same = x.kind() == y.kind();
    if (x.kind() == ExprKind::kOp) same = &x == &y;
    if (x.kind() == ExprKind::kVar && !binding)
      same = &x == &y && a_.IsFreeVar(a) && b_.IsFreeVar(b);
    if (same && x.kind() == ExprKind::kGlobalVar) {
      same = x.As<GlobalVar>()->name() == y.As<GlobalVar>()->name();
    }
    if (!same) return Difference{"", Describe(x), Describe(y)};
    if (Outcome outcome = CompareOwnParts(x, y)) return outcome;
    if (has_effects_ && MayRunEffects(x)) {
      if (is_paired_[a] || is_paired_[a_.size() + b]) {
        const auto describe = [&](bool again) {
          return absl::StrCat(Describe(x), again ? " that has run already" : " that runs anew");
        };
        return Difference{"", describe(is_paired_[a]), describe(is_paired_[a_.size() + b])};
      }
      is_paired_[a] = is_paired_[a_.size() + b] = true;
    }
    path_.push_back({a, b});
    return std::nullopt;
  }

  Outcome CompareOwnParts(const ExprNode& x, const ExprNode& y) {
    const int64_t left = std::ssize(x.children());
    const int64_t right = std::ssize(y.children());
    switch (x.kind()) {
      case ExprKind::kVar:
        return CompareTypes(".checked_type", x.checked_type(), y.checked_type());
      case ExprKind::kConstant:
        if (x.As<Constant>()->data() == y.As<Constant>()->data()) return std::nullopt;
        if (Outcome type = CompareTypes(".data", x.checked_type(), y.checked_type())) return type;
        return Difference{".data", ToString(x.checked_type()), "one with other elements"};
      case ExprKind::kCall:
        if (x.As<Call>()->op() != y.As<Call>()->op()) {
          return Difference{".op", Describe(*x.children()[0]), Describe(*y.children()[0])};
        }
        if (left != right) return CompareCounts(".args", " arguments", left - 1, right - 1);
        return CompareAttrs(x.As<Call>()->attrs(), y.As<Call>()->attrs());
      case ExprKind::kTupleGetItem:
        return CompareCounts(".index", "", x.As<TupleGetItem>()->index(),
                             y.As<TupleGetItem>()->index());
      case ExprKind::kFunction:
        if (left != right) return CompareCounts(".params", " parameters", left - 1, right - 1);
        return EnterFunctions(*x.As<Function>(), *y.As<Function>());
      default:
        return CompareCounts(".fields", " fields", left, right);
    }
  }

  Outcome EnterFunctions(const Function& x, const Function& y) {
    if (Outcome count = CompareCounts(".type_params", " type parameters",
                                      std::ssize(x.type_params()), std::ssize(y.type_params()))) {
      return count;
    }
    for (size_t i = 0; i < x.type_params().size(); ++i) {
      type_params_.emplace_back(x.type_params()[i].get(), y.type_params()[i].get());
    }
    return CompareAttrs(x.attrs(), y.attrs());
  }

  // Declaring the very type that a function's body has makes no difference.
  Outcome Leave(const ExprNode& x, const ExprNode& y) {
    const auto* f = x.As<Function>();
    if (f == nullptr) return std::nullopt;
    const auto* g = y.As<Function>();
    const auto result = [](const Function& function) {
      return function.ret_type() ? function.ret_type() : function.body()->checked_type();
    };
    Outcome outcome;
    if (f->ret_type() || g->ret_type()) outcome = CompareTypes(".ret_type", result(*f), result(*g));
    type_params_.resize(type_params_.size() - f->type_params().size());
    return outcome;
  }

  std::string PathText() const {
    constexpr size_t kEnds = 50;
    std::string text;
    for (size_t i = 0; i < path_.size(); ++i) {
      if (i == kEnds && path_.size() > 3 * kEnds) {
        absl::StrAppend(&text, ".<", path_.size() - 2 * kEnds, " more steps>");
        i = path_.size() - kEnds;
      }
      text += StepTo(a_.node(path_[i].a), path_[i].next_child - 1);
    }
    return text;
  }

  const ScopedGraph& a_;
  const ScopedGraph& b_;
  bool has_effects_;
  // A union-find forest over the nodes of `a_` and then those of `b_`.
  std::vector<uint32_t> classes_;
  // For a call with effects: whether it has met the one call that it can equal.
  std::vector<bool> is_paired_;
  std::vector<Visit> path_;
  TypeVarPairs type_params_;
};

absl::Status Report(std::string_view root, const Outcome& outcome) {
  if (!outcome) return absl::OkStatus();
  std::string path = absl::StrCat(root, outcome->path);
  if (path.starts_with('.')) path.erase(0, 1);
  return ValueError("the programs differ at ", path.empty() ? "the root" : path, ": ",
                    outcome->left, " against ", outcome->right);
}

absl::Status Compare(std::string_view root, const Expr& a, const Expr& b, bool has_effects) {
  if (a == b) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph left, GraphWithSavedNames(a));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph right, GraphWithSavedNames(b));
  return Report(root, Walk(left, right, has_effects || a->has_effects()).Run());
}

}  // namespace

absl::Status AssertStructuralEqual(const Expr& a, const Expr& b) {
  return Compare("", a, b, false);
}

absl::Status AssertStructuralEqual(const Module& a, const Module& b) {
  for (const auto& [name, function] : b.functions()) {
    if (!a.functions().contains(name)) return Report(name, Difference{"", "nothing", "a Function"});
  }
  const bool has_effects = std::ranges::any_of(
      a.functions(), [](const auto& entry) { return entry.second->has_effects(); });
  for (const auto& [name, function] : a.functions()) {
    if (!b.functions().contains(name)) return Report(name, Difference{"", "a Function", "nothing"});
    OPFORGE_RETURN_IF_ERROR(Compare(name, function, b.functions().at(name), has_effects));
  }
  return Report("", CompareAttrs(a.attrs(), b.attrs()));
}

bool StructuralEqual(const Expr& a, const Expr& b) { return AssertStructuralEqual(a, b).ok(); }

bool StructuralEqual(const Module& a, const Module& b) { return AssertStructuralEqual(a, b).ok(); }

}  // namespace opforge
