#include <iostream>

#include "gain/gain.h"
#include "opforge/ir/op.h"

namespace opforge {
namespace {

absl::Status Run() {
  OPFORGE_ASSIGN_OR_RETURN(Type type, TensorType::Make({4}, DType::kFloat32));
  OPFORGE_ASSIGN_OR_RETURN(Expr loud, gain::ops::Amplify(Var::Make("x", type)));
  std::cout << "gain.amplify gives " << ToString(loud->checked_type()) << "\n";
  // The schema's `uses` has brought in Relay's ops.
  return Op::Get("nn.relu").status();
}

}  // namespace
}  // namespace opforge

int main() {
  const absl::Status status = opforge::Run();
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
