#include "runtime/passes/type_cells.h"

#include "opforge/core/limits.h"
#include "opforge/ir/local_names.h"

namespace opforge {

TypeCells::Id TypeCells::Add(const Type& type) {
  const auto id = static_cast<Id>(cells_.size());
  cells_.push_back({id});
  Assign(id, type);
  return id;
}

TypeCells::Id TypeCells::Find(Id id) {
  while (cells_[id].parent != id) id = cells_[id].parent = cells_[cells_[id].parent].parent;
  return id;
}

void TypeCells::Wake(Id id) {
  const std::vector<Task> waiting = std::exchange(cells_[id].waiting, {});
  woken_.insert(woken_.end(), waiting.begin(), waiting.end());
}

void TypeCells::SetParts(Id hole, std::vector<Id> parts, const Function* function) {
  hole = Find(hole);
  cells_[hole].parts = std::move(parts);
  cells_[hole].function = function;
  Wake(hole);
}

void TypeCells::Assign(Id id, const Type& type) {
  id = Find(id);
  if (!type || cells_[id].type) return;
  if (IsHole(id) && type->is_complete()) {
    cells_[id].type = type;
    Wake(id);
    return;
  }
  if (type->kind() != (function(id) != nullptr ? TypeKind::kFunc : TypeKind::kTuple)) return;
  const std::span<const Type> given = static_cast<const CompoundType&>(*type).parts();
  if (IsHole(id)) {
    std::vector<Id> fields;
    for (const Type& field : given) fields.push_back(Add(field));
    SetParts(id, std::move(fields));
  } else if (given.size() == parts(id).size()) {
    for (size_t i = 0; i < given.size(); ++i) Assign(cells_[id].parts[i], given[i]);
  }
}

void TypeCells::Forward(Id id, Id target) {
  id = Find(id);
  if (!IsHole(id) || id == Find(target)) return;
  cells_[id].parent = Find(target);
  Wake(id);
}

absl::StatusOr<Type> TypeCells::Resolve(Id id, std::vector<Id>& holes) {
  ++visit_;
  return Resolve(id, holes, 0);
}

absl::StatusOr<Type> TypeCells::Resolve(Id id, std::vector<Id>& holes, int depth) {
  Cell& cell = cells_[Find(id)];
  if (cell.type) return cell.type;
  if (cell.visit == visit_) return cell.partial;
  if (depth > kMaxTypeDepth) {
    return TypeCheckError("a type contains itself, or nests more than ", kMaxTypeDepth, " deep");
  }
  std::vector<Type> parts;
  bool complete = !cell.parts.empty();
  for (const Id part : cell.parts) {
    OPFORGE_ASSIGN_OR_RETURN(parts.emplace_back(), Resolve(part, holes, depth + 1));
    complete = complete && parts.back() && parts.back()->is_complete();
  }
  Type type;
  if (cell.parts.empty()) {
    holes.push_back(id);
  } else if (cell.function == nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(type, TupleType::Make(std::move(parts)));
  } else if (complete) {
    const absl::Span<const Ref<TypeVar>> params = cell.function->type_params();
    OPFORGE_ASSIGN_OR_RETURN(
        type, TypeOfFunction({parts.begin(), parts.end() - 1}, parts.back(), *cell.function->body(),
                             cell.function->ret_type(), {params.begin(), params.end()}));
  }
  cell.visit = visit_;
  if (complete) {
    cell.parts.clear();
    cell.function = nullptr;
  }
  return (complete ? cell.type : cell.partial) = type;
}

}  // namespace opforge
