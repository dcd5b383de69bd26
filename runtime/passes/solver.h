// Solver: finds the types of the untyped variables and the globals of a program.
//
// Each node that lacks a type is a task over the cells of itself and its children. A task that
// cannot finish waits for the holes that stopped it, so the work is near linear in the program.

#ifndef OPFORGE_PASSES_SOLVER_H_
#define OPFORGE_PASSES_SOLVER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/passes/scopes.h"
#include "runtime/passes/type_cells.h"

namespace opforge {

class Solver {
 public:
  // The index in `graphs` of each function of a module.
  using Globals = std::map<std::string_view, size_t>;

  // Without `globals` there is no module, and a GlobalVar keeps the type that it has. The arguments
  // must outlive the solver.
  Solver(absl::Span<const ScopedGraph> graphs, const Globals* globals)
      : graphs_(graphs), globals_(globals) {}

  absl::Status Solve();

  // The type of a node after Solve, or null if it was not found in full.
  absl::StatusOr<Type> TypeOf(size_t graph, Topology::Id id);

 private:
  using Cell = TypeCells::Id;

  struct Task {
    uint32_t graph;
    Topology::Id id;
    bool queued = true;
    bool wide = false;
    bool may_guess = false;
    bool finished = false;
  };

  absl::Status AddNode(uint32_t graph, Topology::Id id);
  absl::Status Run(TypeCells::Task index, bool guess);

  // Each uses the task's `own_` and `operands_`, and leaves in `holes_` what it still waits for.
  // When nothing else moves, `guess` lets a type flow where it is only likely to be the right one.
  absl::Status RunOpCall(const Call& call);
  absl::Status RunFunctionCall(const Call& call, bool guess);
  absl::Status RunGetItem(const TupleGetItem& item);
  absl::Status RunIf(bool guess);
  absl::Status ResolveAll(absl::Span<const Cell> cells, std::vector<Type>& types);

  absl::Span<const ScopedGraph> graphs_;
  const Globals* globals_;
  TypeCells cells_;
  // The cell of node `id` of graph `g` is first_cell_[g] + id.
  std::vector<Cell> first_cell_;
  std::vector<Task> tasks_;
  // In falling priority. A task with many operands waits until the others are done, or it would
  // run again for each one of them.
  std::deque<TypeCells::Task> ready_, wide_, guesses_;

  Cell own_ = 0;
  std::vector<Cell> operands_;
  std::vector<Cell> holes_;
};

}  // namespace opforge

#endif  // OPFORGE_PASSES_SOLVER_H_
