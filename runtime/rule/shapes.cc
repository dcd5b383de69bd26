#include "opforge/rule/shapes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "opforge/core/dim_math.h"
#include "opforge/core/index_map.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/run.h"
#include "opforge/rule/truth.h"

namespace opforge::rule {
namespace {

std::optional<Dim> BroadcastDim(Dim a, Dim b) {
  if (a.bits == b.bits || b.bits == 1) return a;
  if (a.bits == 1) return b;
  if (a.is_plain() && b.is_plain()) return std::nullopt;
  Run& run = Run::Current();
  run.Spend(kSymbolicSteps);
  Facts::Broadcasting both = CurrentFacts().Broadcast(Viewed(a), Viewed(b));
  if (!both.dim) return std::nullopt;
  if (Premises* premises = CurrentPremises()) {
    for (Condition& condition : both.conditions) premises->Assume(std::move(condition));
  }
  return run.Keep(*std::move(both.dim));
}

std::optional<Dim> UnifyDims(Dim a, Dim b) {
  if (a.bits == b.bits) return a;
  if (!Assume(Equal(a, b))) return std::nullopt;
  return dims::Unify(Viewed(a), Viewed(b)) == Viewed(a) ? a : b;
}

[[noreturn]] void Mismatch(Str what, Str otherwise, Item a, Item b) {
  Fault("{} must be equal, but are {} and {}", {what.size != 0 ? what : otherwise, a, b});
}

Dim* NewShape(Int rank) { return static_cast<Dim*>(Allocate(rank, sizeof(Dim))); }

}  // namespace

Int WrapAxis(Int axis, Int rank) {
  if (axis >= 0 ? axis < rank : rank > 0 && axis >= -rank) return axis < 0 ? axis + rank : axis;
  if (rank <= 0) Fault("axis {} is out of range: rank {} allows no axis", {axis, rank});
  Fault("axis {} is out of range: rank {} allows {} to {}", {axis, rank, -rank, rank - 1});
}

List<Dim> Broadcast(List<Dim> a, List<Dim> b) {
  if (std::ranges::equal(a, b, {}, &Dim::bits, &Dim::bits)) return a;
  const Int rank = std::max(a.size, b.size);
  Dim* const shape = NewShape(rank);
  for (Int i = 1; i <= rank; ++i) {
    const std::optional<Dim> dim = BroadcastDim(i <= a.size ? a.data[a.size - i] : Dim(1),
                                                i <= b.size ? b.data[b.size - i] : Dim(1));
    if (!dim) Fault("shapes {} and {} do not broadcast", {a, b});
    shape[rank - i] = *dim;
  }
  return {shape, rank};
}

Dim Unify(Dim a, Dim b, Str what) {
  const std::optional<Dim> dim = UnifyDims(a, b);
  if (!dim) Mismatch(what, "two dimensions"_s, a, b);
  return *dim;
}

List<Dim> Unify(List<Dim> a, List<Dim> b, Str what) {
  if (a.size != b.size) Mismatch(what, "two shapes"_s, a, b);
  Dim* const shape = NewShape(a.size);
  for (Int i = 0; i < a.size; ++i) {
    const std::optional<Dim> dim = UnifyDims(a.data[i], b.data[i]);
    if (!dim) Mismatch(what, "two shapes"_s, a, b);
    shape[i] = *dim;
  }
  return {shape, a.size};
}

List<Dim> MapShape(const IndexMap* map, List<Dim> shape) {
  Run& run = Run::Current();
  return Converted<Dim>(OrFault(map->MapShape(AsSpan(shape))),
                        [&run](const opforge::Dim& dim) { return run.Keep(dim); });
}

}  // namespace opforge::rule
