#include "opforge/passes/infer_type.h"

#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using ::testing::HasSubstr;

Ref<Var> X() { return Var::Make("x", Floats({"3"})); }
Expr Item(const Expr& tuple, int64_t index) { return Ok(TupleGetItem::Make(tuple, index)); }

TEST(Check, ShowsTheFailingCallAndItsPlace) {
  const Ref<Span> span = Span::Make(Source::Make("f.txt", "one\n  two\n"), 2, 3);
  const auto call = Call::Make(Ok(Op::Get("test.add")), {X(), Scalar(1)}, {}, span);
  EXPECT_TRUE(IsTypeCheckError(call.status()));
  EXPECT_EQ(ErrorOf(call),
            "f.txt:2:3: test.add: float32[] does not match float32[3]\n"
            "  in test.add(float32[3], float32[])\n  two\n  ^");
}

TEST(Check, ACallSubstitutesNamesAndTypeParameters) {
  const Expr x = Var::Make("x", Floats({"2 * k"}));
  const Expr half = Fn({x}, Ok(CallOp("test.half", {x})));
  EXPECT_EQ(TypeOf(Apply(half, {Var::Make("y", Floats({"6"}))})), "float32[3]");
  EXPECT_EQ(TypeOf(Apply(half, {Var::Make("y", Floats({"4 * k"}))})), "float32[2 * k]");
  EXPECT_EQ(TypeOf(Apply(half, {Var::Make("y", Floats({"?"}))})), "float32[None]");
  EXPECT_THAT(ErrorOf(Call::Make(half, {X()})), HasSubstr("2 * k cannot be 3"));

  const Ref<TypeVar> t = TypeVar::Make("T");
  const Expr f = Var::Make("f", Ok(FuncType::Make({t}, t)));
  const Expr v = Var::Make("v", t);
  const Expr twice = Ok(Function::Make({f, v}, Apply(f, {Apply(f, {v})}), {.type_params = {t}}));
  const Expr n = Var::Make("n", Floats({"n"}));
  EXPECT_EQ(TypeOf(Apply(twice, {Fn({n}, Add(n, n)), X()})), "float32[3]");
  EXPECT_THAT(ErrorOf(Call::Make(twice, {half, Var::Make("y", Floats({"6"}))})), HasSubstr("T is"));
}

TEST(Check, BranchesJoin) {
  const Expr cond = Var::Make("c", TensorType::Scalar(DType::kBool));
  EXPECT_THAT(TypeOf(Ok(If::Make(cond, X(), Var::Make("y", Floats({"n"}))))),
              ::testing::MatchesRegex("float32\\[_d[0-9]+\\]"));
  EXPECT_THAT(ErrorOf(If::Make(cond, X(), Scalar(1))), HasSubstr("different types"));
  EXPECT_THAT(ErrorOf(If::Make(X(), X(), X())), HasSubstr("must be bool[]"));
}

TEST(InferType, ReachesAWeightThroughTuplesLetsAndCalls) {
  const Expr x = X();
  const Expr w = Var::Make("w");
  const Ref<Var> pair = Var::Make("pair");
  const Expr a = Var::Make("a");
  const Expr b = Var::Make("b");
  const Expr use = Apply(Fn({a, b}, Add(a, b)), {Item(pair, 0), Item(pair, 1)});
  const Ref<Function> f = Fn({x, w}, Ok(Let::Make(pair, Ok(Tuple::Make({x, w})), use)));
  const Ref<Function> typed = Ok(InferType(f));
  EXPECT_EQ(TypeOf(typed), "fn(float32[3], float32[3]) -> float32[3]");
  EXPECT_EQ(typed->params()[0], x);
  EXPECT_EQ(typed->param(1).name(), "w");
  EXPECT_EQ(Ok(InferType(typed)), typed);
}

TEST(InferType, FlowsBackThroughTheResultOfACall) {
  const Expr untyped = Var::Make("p");
  const Ref<TypeVar> t = TypeVar::Make("T");
  const Expr generic = Var::Make("p", t);
  const Expr named = Var::Make("p", Floats({"n"}));
  for (const Ref<Function>& identity :
       {Fn({untyped}, untyped), Fn({named}, named),
        Ok(Function::Make({generic}, generic, {.type_params = {t}}))}) {
    const Expr x = X();
    const Expr w = Var::Make("w");
    EXPECT_EQ(TypeOf(Ok(InferType(Fn({x, w}, Add(x, Apply(identity, {w})))))->params()[1]),
              "float32[3]");
  }
}

TEST(InferType, NamesWhatStaysUnsolved) {
  const Expr w = Var::Make("lonely");
  EXPECT_THAT(ErrorOf(InferType(Fn({w}, Ok(CallOp("test.half", {w}))))),
              HasSubstr("cannot infer the type of lonely"));
  const Ref<Var> f = Var::Make("f");
  EXPECT_THAT(ErrorOf(InferType(Expr(Ok(Let::Make(f, Fn({}, f), f))))),
              HasSubstr("contains itself"));
}

TEST(InferType, SolvesAModule) {
  const Expr n = Var::Make("n", Floats({"n"}));
  const Expr x = X();
  const Expr w = Var::Make("w");
  const Expr loop = GlobalVar::Make("loop");
  const Module module = Ok(Module::Make({{"loop", Fn({n}, Apply(loop, {n}), Floats({"n"}))},
                                         {"main", Fn({x, w}, Add(Apply(loop, {x}), w))}}));
  EXPECT_EQ(TypeOf(Ok(Ok(InferType(module)).Get("main"))),
            "fn(float32[3], float32[3]) -> float32[3]");
  EXPECT_THAT(ErrorOf(InferType(Ok(Module::Make({{"loop", Fn({n}, Apply(loop, {n}))}})))),
              HasSubstr("needs a declared result type"));
  EXPECT_THAT(ErrorOf(InferType(Ok(Module::Make({{"loops", Fn({n}, Apply(loop, {n}))}})))),
              HasSubstr("@loop is not defined; did you mean 'loops'?"));
  EXPECT_THAT(ErrorOf(InferType(Ok(Module::Make({{"main", Fn({}, x)}})))),
              HasSubstr("x is not bound"));
}

TEST(InferType, SolvesBackwardsThroughALongChainAndAWideTuple) {
  std::vector<Expr> weights = {Var::Make("w")};
  Expr chain = weights[0];
  for (int i = 0; i < 50000; ++i) chain = Add(chain, weights.emplace_back(Var::Make("w")));
  const Expr all = Ok(Tuple::Make(weights));
  const Expr body = Ok(Tuple::Make({Add(all, all), Add(chain, X())}));
  EXPECT_EQ(TypeOf(Ok(InferType(Fn(weights, body)))->params()[0]), "float32[3]");
}

TEST(Type, NestingIsLimited) {
  absl::StatusOr<Ref<Tuple>> deep = Tuple::Make({});
  while (deep.ok()) deep = Tuple::Make({*deep});
  EXPECT_THAT(ErrorOf(deep), HasSubstr("nest at most 256"));
  absl::StatusOr<Ref<Tuple>> doubled = Tuple::Make({});
  while (doubled.ok()) doubled = Tuple::Make({*doubled, *doubled});
  EXPECT_THAT(ErrorOf(doubled), HasSubstr("parts"));
}

}  // namespace
}  // namespace opforge::testing
