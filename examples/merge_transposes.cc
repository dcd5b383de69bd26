// A pass that merges consecutive transposes, and drops one that moves nothing.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <vector>

#include "opforge/files/text.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/structural.h"
#include "opforge/passes/traversal.h"
#include "relay/transform/axes.h"

namespace {

using opforge::Call;
using opforge::Expr;
using opforge::relay::TransposeAttrs;

const Call* AsTranspose(const Expr& expr) {
  const auto* call = expr->As<Call>();
  return call != nullptr && call->op() == opforge::Op::Find("transpose") ? call : nullptr;
}

// The permutation in full, whether the call spells it out or not.
std::vector<int64_t> AxesOf(const Call& transpose) {
  const int rank = transpose.checked_type()->As<opforge::TensorType>()->rank();
  const auto& given = transpose.attrs().As<TransposeAttrs>()->axes;
  std::vector<int64_t> axes(rank);
  for (int i = 0; i < rank; ++i) axes[i] = given ? ((*given)[i] + rank) % rank : rank - 1 - i;
  return axes;
}

// Children are rewritten first, so a longer chain has already shrunk to one transpose.
absl::StatusOr<Expr> MergeAt(const Expr& node) {
  const Call* outer = AsTranspose(node);
  if (outer == nullptr) return node;
  std::vector<int64_t> axes = AxesOf(*outer);
  const Call* inner = AsTranspose(outer->args()[0]);
  if (inner != nullptr) {
    const std::vector<int64_t> first = AxesOf(*inner);
    for (int64_t& axis : axes) axis = first[axis];
  }
  const Expr& data = (inner != nullptr ? inner : outer)->args()[0];
  if (std::ranges::is_sorted(axes)) return data;
  return inner != nullptr ? opforge::relay::ops::Transpose(data, {.axes = axes}) : node;
}

absl::StatusOr<Expr> MergeTransposes(const Expr& program) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, opforge::InferType(program));
  return opforge::Rewrite(typed, MergeAt);
}

absl::Status Demonstrate() {
  OPFORGE_ASSIGN_OR_RETURN(const opforge::Object before, opforge::Parse(R"(
    fn (%x: Tensor[(2, 3, 4), float32]) {
      %0 = transpose(transpose(%x));
      %1 = transpose(%0, axes=[1, 0, 2]);
      transpose(%1, axes=[0, -1, 1])
    })"));
  OPFORGE_ASSIGN_OR_RETURN(const opforge::Object expected, opforge::Parse(R"(
    fn (%x: Tensor[(2, 3, 4), float32]) { transpose(%x, axes=[1, 2, 0]) })"));
  OPFORGE_ASSIGN_OR_RETURN(const Expr after, MergeTransposes(std::get<Expr>(before)));
  OPFORGE_ASSIGN_OR_RETURN(const std::string text, opforge::ToText(after));
  std::cout << text << "\n";
  return opforge::AssertStructuralEqual(after, std::get<Expr>(expected));
}

}  // namespace

int main() {
  const absl::Status status = Demonstrate();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
