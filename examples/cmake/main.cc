#include <iostream>

#include "opforge/ir/op.h"
#include "tiles/tiles.h"

namespace opforge {
namespace {

absl::Status Run() {
  OPFORGE_ASSIGN_OR_RETURN(Type type, TensorType::Make({20, 32}, DType::kInt8));
  OPFORGE_ASSIGN_OR_RETURN(Expr cut, tiles::ops::Cut(Var::Make("x", type)));
  std::cout << "tiles.cut gives " << ToString(cut->checked_type()) << "\n";
  std::cout << "built-in ops: " << (Op::Get("add").ok() ? "linked" : "none") << "\n";
  return absl::OkStatus();
}

}  // namespace
}  // namespace opforge

int main() {
  const absl::Status status = opforge::Run();
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
