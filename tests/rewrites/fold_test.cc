// Another pass can work in step with the rewrites, and either can be cancelled.

#include <atomic>
#include <vector>

#include "gtest/gtest.h"
#include "opforge/core/cancel.h"
#include "opforge/ir/op.h"
#include "opforge/passes/structural.h"
#include "opforge/rewrite/apply_rewrites.h"

namespace opforge {
namespace {

Expr CallOf(const char* op, const std::vector<Expr>& args) {
  return Call::Make(Op::Get(op).value(), args).value();
}

TEST(ApplyRewrites, FoldingAndRewritesSeeWhatTheOtherHasDone) {
  const Expr x = Var::Make("x", TensorType::Scalar(DType::kFloat32));
  // The hook needs the negations gone, and the square needs the hook to have run.
  const Expr inner = CallOf("toy.ping", {CallOf("toy.neg", {CallOf("toy.neg", {x})})});
  const auto drop_ping = [&](const Expr& node) -> absl::StatusOr<Expr> {
    const Call& call = *node->As<Call>();
    return call.op()->name() == "toy.ping" && call.args()[0] == x ? x : node;
  };
  std::vector<Firing> report;
  const absl::StatusOr<Expr> result =
      ApplyRewrites(CallOf("toy.mul", {inner, x}),
                    {GetRewrite("toy.square").value(), GetRewrite("toy.cancel").value()},
                    {.report = &report, .fold = drop_ping});
  ASSERT_TRUE(result.ok()) << result.status();
  EXPECT_TRUE(StructuralEqual(*result, CallOf("toy.square", {x})));
  ASSERT_EQ(report.size(), 2);
  EXPECT_STREQ(report[1].rewrite->name, "toy.square");
}

TEST(ApplyRewrites, StopsWhenCancelled) {
  const Expr x = Var::Make("x", TensorType::Scalar(DType::kFloat32));
  const Expr program = CallOf("toy.sin", {CallOf("toy.sin", {x})});
  std::atomic<bool> stop = false;
  const CancelScope scope(stop);
  const auto interrupt = [&](const Expr& node) -> absl::StatusOr<Expr> {
    stop = true;
    return node;
  };
  EXPECT_TRUE(absl::IsCancelled(ApplyRewrites(program, {}, {.fold = interrupt}).status()));
}

TEST(GetRewrite, SuggestsAName) {
  EXPECT_EQ(GetRewrite("toy.sqare").status().message(),
            "there is no rewrite \"toy.sqare\"; did you mean 'toy.square'?");
}

}  // namespace
}  // namespace opforge
