// TypeCells: the solver's store of types that are still being found.
//
// A cell is a hole, a finished type, or a tuple or function of other cells. It only ever gains
// information, and the first type that it is given stays: conflicts are found when the program is
// rebuilt with its types. Filling a hole wakes the tasks that wait for it.

#ifndef OPFORGE_PASSES_TYPE_CELLS_H_
#define OPFORGE_PASSES_TYPE_CELLS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/type.h"
#include "opforge/ir/expr.h"

namespace opforge {

class TypeCells {
 public:
  using Id = uint32_t;
  using Task = uint32_t;

  // A hole if `type` is null.
  Id Add(const Type& type);

  // Turns a hole into a tuple of `parts` or, given `function`, into its parameters and result.
  void SetParts(Id hole, std::vector<Id> parts, const Function* function = nullptr);

  // Fills the holes of the cell from `type`, which may be null or incomplete.
  void Assign(Id id, const Type& type);

  // Makes two cells one. Requires that `id` is a hole; otherwise it does nothing.
  void Forward(Id id, Id target);

  // What is known: null for a hole or an unfinished function, and a tuple may have null fields.
  // The holes that it meets are added to `holes`.
  absl::StatusOr<Type> Resolve(Id id, std::vector<Id>& holes);

  // The parts of a tuple or function that is not finished, and for a function the node.
  absl::Span<const Id> parts(Id id) { return cells_[Find(id)].parts; }
  const Function* function(Id id) { return cells_[Find(id)].function; }
  bool IsHole(Id id) { return !cells_[Find(id)].type && parts(id).empty(); }

  void Wait(Task task, Id hole) { cells_[Find(hole)].waiting.push_back(task); }
  std::vector<Task> TakeWoken() { return std::exchange(woken_, {}); }

 private:
  struct Cell {
    Id parent;
    // The call of Resolve that last met this cell, and what it found.
    uint32_t visit = 0;
    Type partial = nullptr;
    Type type = nullptr;
    const Function* function = nullptr;
    std::vector<Id> parts = {};
    std::vector<Task> waiting = {};
  };

  Id Find(Id id);
  void Wake(Id id);
  absl::StatusOr<Type> Resolve(Id id, std::vector<Id>& holes, int depth);

  std::vector<Cell> cells_;
  std::vector<Task> woken_;
  uint32_t visit_ = 0;
};

}  // namespace opforge

#endif  // OPFORGE_PASSES_TYPE_CELLS_H_
