#include "opforge/passes/rebind.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace opforge {
namespace {

using Id = Topology::Id;

class Rebinder {
 public:
  explicit Rebinder(const Topology& graph)
      : graph_(graph),
        open_(graph.size()),
        bindings_(graph.size()),
        budget_((int64_t{1} << 26) + int64_t{256} * graph.size()) {}

  absl::StatusOr<Expr> Run() {
    FindOpenVars();
    if (budget_ >= 0) Enter(graph_.root());
    while (!path_.empty() && budget_ >= 0) OPFORGE_RETURN_IF_ERROR(Step());
    if (budget_ >= 0) return done_.back();
    return ValueError("too much of the program depends on variables that are bound more than once;",
                      " give each function and let a Var of its own");
  }

 private:
  struct Binding {
    Expr var;
    // Rises with each scope that is entered.
    uint32_t serial = 0;
  };
  // A node means the same wherever the innermost binding that it depends on is the same.
  using Key = std::pair<Id, uint32_t>;
  struct Visit {
    Key key;
    uint32_t next_child = 0;
  };

  // For each node, the variables that it uses without binding them, among those bound somewhere.
  void FindOpenVars() {
    for (Id id = 0; id < graph_.size(); ++id) {
      for (const Id var : Bound(id)) open_[var].assign(1, var);
    }
    for (Id id = 0; id < graph_.size() && budget_ >= 0; ++id) {
      std::vector<Id> bound(Bound(id).begin(), Bound(id).end());
      std::ranges::sort(bound);
      std::vector<Id>& open = open_[id];
      for (size_t i = bound.size(); i < graph_.children(id).size(); ++i) {
        const std::span<const Id> hidden(bound.data(),
                                         SeesBoundVars(graph_.node(id), i) ? bound.size() : 0);
        std::ranges::set_difference(open_[graph_.children(id)[i]], hidden,
                                    std::back_inserter(open));
      }
      budget_ -= std::ssize(open);
      std::ranges::sort(open);
      open.erase(std::ranges::unique(open).begin(), open.end());
    }
  }

  absl::Span<const Id> Bound(Id id) const {
    return graph_.children(id).first(NumBoundVars(graph_.node(id)));
  }

  void Enter(Id id) {
    Key key = {id, 0};
    for (const Id var : open_[id]) {
      if (!bindings_[var].empty()) key.second = std::max(key.second, bindings_[var].back().serial);
    }
    constexpr int64_t kCostOfNode = 16;
    budget_ -= kCostOfNode + std::ssize(open_[id]);
    if (!bindings_[id].empty()) {
      done_.push_back(bindings_[id].back().var);
    } else if (const auto found = copies_.find(key); found != copies_.end()) {
      done_.push_back(found->second);
    } else {
      path_.push_back({key});
    }
  }

  absl::Status Step() {
    const Key key = path_.back().key;
    const ExprNode& node = graph_.node(key.first);
    const absl::Span<const Id> children = graph_.children(key.first);
    const absl::Span<const Id> bound = Bound(key.first);
    const uint32_t next = path_.back().next_child++;
    if (next > bound.size() && SeesBoundVars(node, next - 1)) {
      for (const Id var : bound) bindings_[var].pop_back();
    }
    const size_t first = done_.size() - next;
    if (next < bound.size()) {
      const Var& var = *node.children()[next]->As<Var>();
      done_.emplace_back(Var::Make(var.name(), var.checked_type(), var.span()));
    } else if (next < children.size()) {
      if (SeesBoundVars(node, next)) {
        ++serial_;
        for (size_t i = 0; i < bound.size(); ++i) {
          bindings_[bound[i]].push_back({done_[first + i], serial_});
        }
      }
      Enter(children[next]);
    } else {
      OPFORGE_ASSIGN_OR_RETURN(Expr copy, node.WithChildren(absl::MakeSpan(done_).subspan(first)));
      done_.resize(first);
      done_.push_back(copy);
      copies_.emplace(key, std::move(copy));
      path_.pop_back();
    }
    return absl::OkStatus();
  }

  const Topology& graph_;
  std::vector<std::vector<Id>> open_;
  // For each Var, its bindings that are in scope, the innermost last.
  std::vector<std::vector<Binding>> bindings_;
  absl::flat_hash_map<Key, Expr> copies_;
  std::vector<Visit> path_;
  // The copies of the finished children of the nodes on the path.
  std::vector<Expr> done_;
  uint32_t serial_ = 0;
  int64_t budget_;
};

}  // namespace

absl::StatusOr<Expr> GiveEachBindingItsOwnVar(const Topology& graph) {
  return Rebinder(graph).Run();
}

}  // namespace opforge
