#include "dsp/dsp.h"
#include "gtest/gtest.h"
#include "opforge/ir/op.h"

namespace opforge {
namespace {

TEST(DspTest, MixesWithBuiltInOps) {
  const Expr x = Var::Make("x", TensorType::Make({9}, DType::kFloat32).value());
  const Expr kept = dsp::ops::Decimate(x, {.factor = 3}).value();
  const Expr sum = Call::Make(Op::Get("add").value(), {kept, kept}).value();
  EXPECT_EQ(ToString(sum->checked_type()), "float32[3]");
}

TEST(DspTest, ChecksBounds) {
  const Expr x = Var::Make("x", TensorType::Make({9}, DType::kFloat32).value());
  EXPECT_FALSE(dsp::ops::Decimate(x, {.factor = 0}).ok());
}

}  // namespace
}  // namespace opforge
