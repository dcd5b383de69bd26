#include "opforge/eval/evaluate.h"

#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <latch>

#include "opforge/core/cancel.h"
#include "opforge/eval/cpu_quota.h"
#include "opforge/eval/dlpack.h"
#include "opforge/eval/fold_constants.h"
#include "opforge/eval/kernel.h"
#include "opforge/eval/parallel.h"
#include "opforge/eval/prepared_op.h"
#include "opforge/ir/op_registry.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/structural.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

template <typename Runnable>
std::vector<float> Computed(const Runnable& program, absl::Span<const Datum> args = {}) {
  return ElementsOf(Ok(Evaluate(program, args)).tensor());
}

Ref<Var> V(const char* name) { return Var::Make(name, Floats({})); }
Expr IfPositive(const Expr& x, const Expr& then, const Expr& otherwise) {
  return Ok(If::Make(Ok(CallOp("test.positive", {x})), then, otherwise));
}

TEST(Evaluate, BindsNamedDims) {
  const Expr a = Var::Make("a", Floats({"n"}));
  const Expr b = Var::Make("b", Floats({"n"}));
  const Executable sum = Ok(Executable::Prepare(Fn({a, b}, Add(a, b))));
  EXPECT_THAT(ElementsOf(Ok(sum.Run({Vector({1, 2}), Vector({3, 4})})).tensor()),
              ElementsAre(4, 6));
  EXPECT_EQ(ErrorOf(sum.Run({Vector({1, 2}), Vector({3})})),
            "the argument b: expected float32[n], not float32[1]: n is already 2");
  EXPECT_THAT(ErrorOf(sum.Run({Vector({1})})), HasSubstr("takes 2 arguments, not 1"));
}

TEST(Evaluate, ChecksDeclaredTypesAgainstRealTensors) {
  const Expr any = Var::Make("any", Floats({"?"}));
  const Ref<Var> two = Var::Make("two", Floats({"2"}));
  EXPECT_THAT(ErrorOf(Evaluate(Fn({any}, any, Floats({"2"})), {Vector({1})})),
              HasSubstr("result: expected float32[2], not float32[1]"));
  EXPECT_THAT(ErrorOf(Evaluate(Fn({any}, Ok(Let::Make(two, any, Add(two, two)))), {Vector({1})})),
              HasSubstr("two: expected float32[2]"));
}

TEST(Evaluate, AResultSharesNoMemory) {
  const Expr x = Var::Make("x", Floats({"1"}));
  const Tensor input = Vector({1});
  const Expr sum = Add(x, x);
  const Datum result = Ok(Evaluate(Fn({x}, Ok(Tuple::Make({x, sum, sum}))), {input}));
  EXPECT_NE(result.fields()[0].tensor().data(), input.data());
  EXPECT_NE(result.fields()[1].tensor().data(), result.fields()[2].tensor().data());
}

TEST(Evaluate, RunsClosuresAndDeepRecursion) {
  // total(k) is step * k, by recursion that is not a tail call.
  const Expr step = V("step");
  const Expr k = V("k");
  const Ref<Var> total = Var::Make("total");
  const Expr again = Add(step, Apply(total, {Add(k, Scalar(-1))}));
  const Expr body = Ok(Let::Make(total, Fn({k}, IfPositive(k, again, Scalar(0)), Floats({})),
                                 Apply(total, {Scalar(100000)})));
  EXPECT_THAT(Computed(Apply(Fn({step}, body), {Scalar(2)})), ElementsAre(200000));
}

TEST(Evaluate, ANodeSharedWithARecursiveFunctionRunsOnlyWhenNeeded) {
  const Expr k = V("k");
  const Ref<Var> f = Var::Make("f");
  const Expr base = Apply(f, {Scalar(0)});
  const Expr function = Fn({k}, IfPositive(k, base, Scalar(5)), Floats({}));
  EXPECT_THAT(Computed(Expr(Ok(Let::Make(f, function, Add(base, Apply(f, {Scalar(1)})))))),
              ElementsAre(10));
}

TEST(Evaluate, EndlessRecursionIsAnError) {
  const Expr loop = Apply(GlobalVar::Make("main"), {});
  EXPECT_THAT(ErrorOf(Evaluate(Ok(Module::Make({{"main", Fn({}, loop, Floats({}))}})))),
              HasSubstr("calls nest too deep"));
}

TEST(Evaluate, SaysWhatCannotRun) {
  const Expr half = Ok(CallOp("test.half", {Constant::Make(Vector({1, 2}))}));
  EXPECT_EQ(ErrorOf(Evaluate(half)), "test.half cannot run: it has no kernel and no body");
  EXPECT_EQ(Ok(FoldConstants(half)), half);
  EXPECT_TRUE(absl::IsResourceExhausted(Tensor::Allocate({1LL << 50}, DType::kInt8).status()));
}

TEST(Evaluate, RunsBodiesUntilAKernelReplacesThem) {
  const Body doubled = [](absl::Span<const Expr> args, const Attrs&) {
    return Add(args[0], args[0]);
  };
  Ok(OpRegistry("twice").add_type_rel("AllAlike").set_attr(kBodyAttr, doubled).op());
  for (const char* extent : {"1", "n"}) {
    const Expr x = Var::Make("x", Floats({extent}));
    const Expr f = Fn({x}, Ok(CallOp("twice", {x})));
    EXPECT_THAT(Computed(f, {Vector({4})}), ElementsAre(8));
    EXPECT_TRUE(StructuralEqual(Ok(ExpandBodies(f)), Fn({x}, Add(x, x))));
  }
  const auto wrong = [](KernelCall& call) { return call.results().Set(0, Vector({1, 2})); };
  Ok(OpRegistry("twice").set_attr(kKernelAttr, wrong).op());
  EXPECT_EQ(ErrorOf(Evaluate(Expr(Ok(CallOp("twice", {Scalar(1)}))))),
            "twice: the kernel gives float32[2], but the rule gives float32[]");
}

TEST(Evaluate, AKernelThatThrowsOrMisreadsNamesItsOp) {
  const auto misread = [](KernelCall& call) {
    return *call.input(0).data<double>() > 0 ? absl::OkStatus() : absl::UnknownError("");
  };
  const auto odd = [](KernelCall&) -> absl::Status { throw 3; };
  Ok(OpRegistry("misread").add_type_rel("AllAlike").set_attr(kKernelAttr, misread).op());
  Ok(OpRegistry("odd").add_type_rel("AllAlike").set_attr(kKernelAttr, odd).op());
  EXPECT_THAT(ErrorOf(Evaluate(Expr(Ok(CallOp("misread", {Scalar(1)}))))),
              AllOf(StartsWith("misread: "), HasSubstr("float32")));
  EXPECT_THAT(ErrorOf(Evaluate(Expr(Ok(CallOp("odd", {Scalar(1)}))))), StartsWith("odd: "));
}

TEST(Evaluate, FreesALongChainOfClosures) {
  const Expr k = V("k");
  const Expr inner = Var::Make("inner", Fn({}, Scalar(0))->checked_type());
  const Expr again = Apply(GlobalVar::Make("wrap"), {Add(k, Scalar(-1)), Fn({}, Apply(inner, {}))});
  const Ref<Function> wrap = Fn({k, inner}, IfPositive(k, again, k), Floats({}));
  const Expr start = Apply(GlobalVar::Make("wrap"), {Scalar(100000), Fn({}, Scalar(0))});
  EXPECT_THAT(Computed(Ok(Module::Make({{"wrap", wrap}, {"main", Fn({}, start)}}))),
              ElementsAre(0));
}

TEST(PreparedOp, RunsIntoItsOwnOrTheCallersTensors) {
  const PreparedOp add = Ok(PreparedOp::Make(*Ok(Op::Get("test.add"))));
  const Datum args[] = {Vector({1, 2}), Vector({3, 4})};
  EXPECT_EQ(ToString(Ok(add.ResultType(args))), "float32[2]");
  EXPECT_THAT(ElementsOf(Ok(add.Run(args)).tensor()), ElementsAre(4, 6));
  const Tensor result = Vector({0, 0});
  EXPECT_EQ(ErrorOf(add.RunInto(args, {result})), "no error");
  EXPECT_THAT(ElementsOf(result), ElementsAre(4, 6));
  EXPECT_EQ(ErrorOf(add.RunInto(args, {Vector({0})})),
            "result 0 is float32[2], but the tensor for it is float32[1]");
  EXPECT_THAT(ErrorOf(add.Run({args[0]})), HasSubstr("takes 2 inputs"));
  EXPECT_THAT(ErrorOf(add.Run({args[0], Vector({1})})), HasSubstr("test.add"));
}

TEST(CancelScope, StopsAKernelOnEveryThreadAndThenEveryPass) {
  ASSERT_TRUE(SetNumThreads(3).ok());
  static std::atomic<bool> stop = false;
  static std::atomic<int64_t> done = 0;
  const auto endless = [](KernelCall&) {
    ParallelFor(int64_t{1} << 40, 100, [](int64_t begin, int64_t end) {
      done += end - begin;
      stop = true;
    });
    return absl::OkStatus();
  };
  Ok(OpRegistry("endless").add_type_rel("AllAlike").set_attr(kKernelAttr, endless).op());
  const Expr call = Ok(CallOp("endless", {Scalar(1)}));
  const CancelScope scope(stop);
  EXPECT_TRUE(absl::IsCancelled(Evaluate(call).status()));
  EXPECT_LT(done, 1 << 20);
  EXPECT_TRUE(absl::IsCancelled(FoldConstants(call).status()));
  EXPECT_TRUE(absl::IsCancelled(ExpandBodies(call).status()));
}

TEST(ParallelFor, UsesTheCallersRoundingMode) {
  ASSERT_TRUE(SetNumThreads(2).ok());
  for (const int mode : {FE_DOWNWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    std::vector<int> seen(2);
    // Each item waits for the other, so they are on two threads.
    std::latch both(2);
    ParallelFor(2, 1, [&](int64_t item, int64_t /*end*/) {
      both.arrive_and_wait();
      seen[item] = std::fegetround();
    });
    EXPECT_THAT(seen, Each(mode));
  }
}

TEST(CpuQuota, IsTheTightestOfTheGroupAndItsAncestors) {
  const std::filesystem::path root = ::testing::TempDir() + "/quota";
  const auto write = [&](const char* name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  std::filesystem::remove_all(root);
  write("proc/self/cgroup", "0::/pod/app\n");
  write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  EXPECT_EQ(CpuQuota(root), std::nullopt);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(CpuQuota(root), 3);
  write("proc/self/cgroup", "5:memory:/\n4:cpu,cpuacct:/docker/elsewhere\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(root), 1);
}

TEST(FoldConstants, FoldsThroughLetsTuplesAndBranches) {
  const Expr x = V("x");
  const Ref<Var> c = Var::Make("c");
  const Expr first = Ok(TupleGetItem::Make(Ok(Tuple::Make({Add(c, c), x})), 0));
  const Expr body = Ok(Let::Make(c, Add(Scalar(1), Scalar(2)), IfPositive(c, Add(x, first), x)));
  EXPECT_EQ(
      ErrorOf(AssertStructuralEqual(Ok(FoldConstants(Fn({x}, body))), Fn({x}, Add(x, Scalar(6))))),
      "no error");
}

TEST(DLPack, BorrowsDenseElementsAndCopiesStridedOnes) {
  const Tensor tensor = Vector({1, 2, 3, 4});
  EXPECT_EQ(Ok(FromDLPack(ToDLPack(tensor, true))).data(), tensor.data());
  DLManagedTensor* reversed = ToUnversionedDLPack(tensor);
  reversed->dl_tensor.strides[0] = -1;
  reversed->dl_tensor.byte_offset = 3 * sizeof(float);
  EXPECT_THAT(ElementsOf(Ok(FromDLPack(reversed))), ElementsAre(4, 3, 2, 1));
  EXPECT_TRUE(tensor.is_exclusive());
}

TEST(ParallelFor, CoversEachItemOnceEvenWhenNested) {
  ASSERT_TRUE(SetNumThreads(3).ok());
  std::vector<int> visits(101 * 103);
  ParallelFor(101, 1, [&](int64_t first_row, int64_t last_row) {
    for (int64_t row = first_row; row < last_row; ++row) {
      ParallelFor(103, 7, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) ++visits[row * 103 + i];
      });
    }
  });
  EXPECT_THAT(visits, Each(1));
  EXPECT_FALSE(SetNumThreads(0).ok());
}

TEST(ParallelFor, RunningOutOfMemoryOnAnyThreadIsTheKernelsError) {
  const auto greedy = [](KernelCall&) {
    ParallelFor(100, 1, [](int64_t, int64_t) { throw std::bad_alloc(); });
    return absl::OkStatus();
  };
  Ok(OpRegistry("greedy").add_type_rel("AllAlike").set_attr(kKernelAttr, greedy).op());
  EXPECT_EQ(ErrorOf(Evaluate(Expr(Ok(CallOp("greedy", {Scalar(1)}))))),
            "greedy: the kernel ran out of memory");
}

}  // namespace
}  // namespace opforge::testing
