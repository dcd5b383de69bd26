#include <functional>

#include "opforge/ir/op_registry.h"
#include "opforge/ir/op_set.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using ::testing::HasSubstr;

TEST(OpRegistry, DescribesAnOp) {
  const Ref<Op> op = Ok(OpRegistry("described")
                            .describe("Adds.")
                            .add_argument("a", "Tensor", "First.")
                            .add_argument("b", "Tensor", "Second.")
                            .set_num_inputs(2)
                            .set_support_level(3)
                            .set_attrs_type<DictAttrs>()
                            .add_type_rel("AllAlike")
                            .op());
  EXPECT_EQ(Ok(Op::Get("described")), op);
  EXPECT_EQ(op->description(), "Adds.");
  EXPECT_EQ(op->arguments()[1].name, "b");
  EXPECT_EQ(op->support_level(), 3);
  EXPECT_EQ(op->attrs_type_key(), "DictAttrs");
  EXPECT_GE(op->attrs_type_index(), 0);
  EXPECT_TRUE(op->IsPrimitiveOp());
  EXPECT_EQ(ToString(op->op_type().get()),
            "fn<in0, in1, out>(in0, in1) -> out where AllAlike(in0, in1, out)");
  EXPECT_EQ(ErrorOf(Call::Make(op, {Scalar(1)})), "described takes 2 inputs (a, b), not 1");
  EXPECT_THAT(ErrorOf(Op::Get("describd")), HasSubstr("did you mean 'described'?"));
  EXPECT_TRUE(StartupStatus().ok());
}

TEST(OpRegistry, TheHigherLevelWinsAndAChainKeepsItsFirstError) {
  const Ref<Op> op = Ok(OpRegistry("levels")
                            .set_attr("Cost", 1)
                            .set_attr("Cost", 2, 12)
                            .set_attr("Cost", 3, 11)
                            .op());
  const auto costs = Ok(Op::GetAttr<int64_t>("Cost"));
  EXPECT_EQ(*costs[op], 2);
  EXPECT_EQ(costs.count(op), 1);
  EXPECT_EQ(costs.get(Ok(Op::Get("test.add")), 7), 7);
  EXPECT_EQ(costs.get(Scalar(1), 7), 7);
  EXPECT_EQ(Ok(Op::GetAttr<bool>("Nobody")).count(op), 0);
  EXPECT_THAT(ErrorOf(Op::GetAttr<std::string>("Cost")), HasSubstr("not of the type"));
  EXPECT_THAT(ErrorOf(OpRegistry("levels").set_attr("Cost", 4, 11).set_attr("Cost", 5, 0).op()),
              HasSubstr("already set at plevel 11"));
  EXPECT_THAT(ErrorOf(OpRegistry("levels").set_attr("Cost", 5, 0).op()), HasSubstr("at least 1"));
  EXPECT_THAT(ErrorOf(OpRegistry("levels").set_attr(kKernelAttr, 5).op()), HasSubstr("a Kernel"));
}

TEST(OpRegistry, HoldsFunctionsAndManyOps) {
  using Getter = std::function<int()>;
  for (int i = 0; i < 2000; ++i) {
    Ok(OpRegistry(absl::StrCat("many.op", i)).set_attr("Get", Getter([i] { return i; })).op());
  }
  const auto getters = Ok(Op::GetAttr<Getter>("Get"));
  for (int i = 0; i < 2000; ++i)
    ASSERT_EQ((*getters[Ok(Op::Get(absl::StrCat("many.op", i)))])(), i);
}

constexpr AttrsType kLateAttrs = {"late.attrs.Late", "", {}, 1, true, Construct<char>};
constexpr const AttrsType* kLateStructs[] = {&kLateAttrs};
constexpr const char* kFormerNames[] = {"late.old"};
constexpr OpExtras kLateExtras = {.former_names = kFormerNames};
constexpr OpDescriptor kLateOps[] = {{.name = "late.op", .doc = "", .more = &kLateExtras}};
constexpr OpDescriptor kClashingOps[] = {{.name = "clash.fine", .doc = ""},
                                         {.name = "test.add", .doc = ""}};
constexpr Shard kLateShard = {kLateStructs, kLateOps};
constexpr Shard kClashingShard = {{}, kClashingOps};
constexpr const Shard* kLateShards[] = {&kLateShard};
constexpr const Shard* kClashingShards[] = {&kClashingShard};
constexpr OpSetDescriptor kLateSet = {kAbiVersion, "late", kLateShards};

TEST(OpSet, MayComeAfterWhatRefersToIt) {
  const Ref<Op> user = Ok(OpRegistry("early").set_attrs_type_key("late.attrs.Late").op());
  const Ref<Op> waiting = Ok(OpRegistry("late.op").set_attr("Early", true).op());
  EXPECT_THAT(ErrorOf(Call::Make(user, {})), HasSubstr("not registered"));
  ASSERT_TRUE(RegisterOpSet(kLateSet).ok());
  EXPECT_TRUE(RegisterOpSet(kLateSet).ok());
  EXPECT_EQ(&Ok(Call::Make(user, {}))->attrs().type(), &kLateAttrs);
  EXPECT_EQ(Ok(Op::Get("late.old")), waiting);
  EXPECT_TRUE(Ok(Op::GetAttr<bool>("Early")).get(waiting, false));
  EXPECT_THAT(ErrorOf(OpRegistry("late.op").set_num_inputs(3).op()), HasSubstr("from its schema"));
}

TEST(OpSet, IsRegisteredWholeOrNotAtAll) {
  static constexpr OpSetDescriptor kClashing = {kAbiVersion, "clash", kClashingShards};
  static constexpr OpSetDescriptor kNewer = {kAbiVersion + 1, "newer", kClashingShards};
  EXPECT_EQ(ErrorOf(RegisterOpSet(kClashing)),
            "cannot register the op set clash: the op test.add is already registered");
  EXPECT_THAT(ErrorOf(RegisterOpSet(kNewer)), HasSubstr("another version of opforge"));
  EXPECT_EQ(Op::Find("clash.fine"), nullptr);
  EXPECT_EQ(FindOpSet("clash"), nullptr);
}

}  // namespace
}  // namespace opforge::testing
