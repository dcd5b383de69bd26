// Most telling under --config=tsan.

#include <algorithm>
#include <atomic>
#include <thread>

#include "opforge/eval/evaluate.h"
#include "opforge/eval/parallel.h"
#include "opforge/files/json.h"
#include "opforge/ir/op_registry.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/structural.h"
#include "relay/math/arithmetic.h"
#include "relay/nn/dense.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

constexpr int kThreads = 8;
constexpr int64_t kRows = 1 << 14;

Tensor Ones(int64_t rows) {
  return Ok(Vector(std::vector<float>(rows * 16, 1))
                .View(Ok(TensorType::Make({rows, 16}, DType::kFloat32))));
}

// Builds on nodes that all threads share, and runs on enough elements to use the thread pool.
void BuildInferAndEvaluate(const Expr& x, const Expr& doubled, const Tensor& input) {
  const Expr w = Var::Make("w");
  const Expr f = Ok(InferType(Fn({x, w}, Ok(relay::ops::nn::Dense(doubled, w, {.units = 16})))));
  EXPECT_EQ(StructuralHash(std::get<Expr>(Ok(FromJson(Ok(ToJson(f)))))), StructuralHash(f));
  EXPECT_EQ(Ok(Evaluate(f, {input, Ones(16)})).tensor().data<float>()[kRows * 16 - 1], 32);
}

TEST(Threads, BuildInferAndEvaluateWhileAnOpSetLoads) {
  ASSERT_TRUE(SetNumThreads(4).ok());
  const Expr x = Var::Make("x", Floats({"n", "16"}));
  const Expr doubled = Ok(relay::ops::Add(x, x));
  const Tensor input = Ones(kRows);
  std::atomic<int> rounds = 0;
  std::vector<std::jthread> threads(kThreads);
  std::ranges::generate(threads, [&] {
    return std::jthread([&] {
      for (const Op* loaded = nullptr; loaded == nullptr; loaded = Op::Find("shapes.unit")) {
        BuildInferAndEvaluate(x, doubled, input);
        EXPECT_GT(Op::List().size(), 200);
        Ok(OpRegistry("add").set_attr("Round", 0, ++rounds).op());
        if (rounds > 2 * kThreads) Ok(LoadOpSet("tests/runtime/libshapes_ops.so", "shapes"));
      }
      EXPECT_EQ(TypeOf(Ok(CallOp("shapes.unit", {x}))), "float32[n, 16]");
    });
  });
  threads.clear();
  EXPECT_EQ(Ok(Op::GetAttr<int64_t>("Round")).count(Ok(Op::Get("add"))), 1);
}

}  // namespace
}  // namespace opforge::testing
