#include <cmath>

#include "opforge/passes/dot.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/structural.h"
#include "opforge/passes/substitute.h"
#include "opforge/passes/traversal.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Ref<Var> V(const char* name) { return Var::Make(name, Floats({})); }
Expr Bind(const Ref<Var>& var, const Expr& value, const Expr& body) {
  return Ok(Let::Make(var, value, body));
}

void ExpectSame(const Expr& a, const Expr& b) {
  EXPECT_EQ(ErrorOf(AssertStructuralEqual(a, b)), "no error");
  EXPECT_EQ(StructuralHash(a), StructuralHash(b));
}

TEST(Structural, IgnoresNamesButNotPositions) {
  const Expr a = V("a");
  const Expr b = V("b");
  ExpectSame(Fn({a, b}, Add(a, b)), Fn({b, a}, Add(b, a)));
  EXPECT_EQ(ErrorOf(AssertStructuralEqual(Fn({a, b}, Add(a, b)), Fn({a, b}, Add(a, a)))),
            "the programs differ at body.args[1]: %b against %a");
  EXPECT_NE(StructuralHash(Fn({a, b}, Add(a, b))), StructuralHash(Fn({a, b}, Add(b, a))));
  EXPECT_FALSE(StructuralEqual(Add(a, a), Add(a, V("a"))));
  EXPECT_FALSE(StructuralEqual(Fn({a}, a), Fn({b}, a)));
}

TEST(Structural, CountsAttributesAndConstants) {
  const Ref<Function> plain = Fn({}, Scalar(1));
  const Ref<Function> marked = Ok(plain->SetAttribute("Compiler", "npu"));
  EXPECT_EQ(plain->GetAttribute("Compiler"), nullptr);
  EXPECT_THAT(ErrorOf(AssertStructuralEqual(plain, marked)),
              HasSubstr(R"(attrs["Compiler"]: nothing against "npu")"));
  EXPECT_FALSE(StructuralEqual(Scalar(0.0F), Scalar(-0.0F)));
  ExpectSame(Scalar(std::nanf("1")), Scalar(-std::nanf("2")));
}

TEST(Structural, SeesThroughAVariableThatIsBoundTwice) {
  const Ref<Var> x = V("x");
  const Ref<Var> y = V("y");
  const Ref<Var> z = V("z");
  const Expr shared = Add(x, x);
  ExpectSame(Fn({x}, Bind(x, shared, Bind(x, shared, shared))),
             Fn({x}, Bind(y, shared, Bind(z, Add(y, y), Add(z, z)))));
  EXPECT_THAT(Ok(FreeVars(Add(Bind(x, y, x), x))), ElementsAre(y, x));
}

TEST(Structural, IsLinearUnderHeavySharing) {
  const auto build = [](bool split) {
    const Expr x = V("x");
    Expr left = x;
    Expr right = x;
    for (int i = 0; i < 10000; ++i) {
      const Expr next = Add(left, right);
      right = split ? Add(left, right) : next;
      left = next;
    }
    return Fn({x}, left);
  };
  ExpectSame(build(false), build(true));
}

TEST(Rewrite, KeepsSharingAndIdentity) {
  const Expr x = V("x");
  const Expr y = V("y");
  const Expr inner = Add(x, x);
  const Expr outer = Add(inner, inner);
  EXPECT_EQ(PostOrder(outer).size(), 4);
  EXPECT_EQ(Ok(Rewrite(outer, [](const Expr& node) { return node; })), outer);
  const Expr changed = Ok(Rewrite(outer, [&](const Expr& node) { return node == x ? y : node; }));
  EXPECT_EQ(changed->children()[1], changed->children()[2]);
  EXPECT_THAT(Ok(FreeVars(changed)), ElementsAre(y));
}

TEST(Substitute, AvoidsCaptureAndDropsParameters) {
  const Ref<Var> x = V("x");
  const Ref<Var> y = V("y");
  const Ref<Var> z = V("z");
  ExpectSame(Ok(Substitute(Bind(y, Scalar(1), Add(x, y)), {{x, y}})),
             Bind(z, Scalar(1), Add(y, z)));
  ExpectSame(Ok(Substitute(Fn({x, y}, Add(x, y)), {{x, Scalar(2)}})), Fn({y}, Add(Scalar(2), y)));
}

TEST(BindDims, LeavesANestedFunctionItsOwnNames) {
  const Expr x = Var::Make("x", Floats({"2 * n"}));
  const Expr y = Var::Make("y", Floats({"n"}));
  const Expr f = Fn({x}, Apply(Fn({y}, Add(y, y)), {Ok(CallOp("test.half", {x}))}));
  const Expr bound = Ok(BindDims(f, {{"n", 4}}));
  EXPECT_EQ(TypeOf(bound), "fn(float32[8]) -> float32[4]");
  EXPECT_THAT(ErrorOf(BindDims(f, {{"m", 4}})), HasSubstr("no dim is named \"m\""));
}

TEST(ToDot, KeepsNamesAsText) {
  EXPECT_THAT(ToDot(V("a\"]; \\N")), HasSubstr(R"(label="%a\"]; \\N\nfloat32[]")"));
}

TEST(Depth, NothingRecurses) {
  const auto build = [](int calls, int lets) {
    const Expr x = V("x");
    const Expr w = Var::Make("w");
    Expr body = x;
    for (int i = 0; i < calls; ++i) body = Add(body, w);
    for (int i = 0; i < lets; ++i) {
      const Ref<Var> local = Var::Make("local");
      body = Bind(local, Add(x, w), Add(body, local));
    }
    return Ok(InferType(Fn({x, w}, body)));
  };
  for (const auto& [calls, lets] : {std::pair(1'000'000, 0), std::pair(0, 100'000)}) {
    const Expr f = build(calls, lets);
    const Expr g = Ok(Rewrite(f, [](const Expr& node) -> Expr {
      return node->kind() == ExprKind::kVar ? V("renamed") : node;
    }));
    EXPECT_NE(f, g);
    ExpectSame(f, g);
  }
}

}  // namespace
}  // namespace opforge::testing
