#include <cmath>
#include <type_traits>

#include "opforge/core/reflection.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/substitute.h"
#include "shapes/shapes.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using shapes::BoxAttrs;
using shapes::Corner;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const AttrsType& BoxType() { return *Ok(GetAttrsType("shapes.attrs.BoxAttrs")); }

std::string Refusal(const std::string& field, const Value& value) {
  Value::Map fields = {{"sides", Value::List{1, 1}}};
  fields[field] = value;
  return ErrorOf(Attrs::Make(BoxType(), fields));
}

TEST(Attrs, KeywordsAndAggregatesAgree) {
  const Attrs typed = Ok(Attrs::Freeze(BoxAttrs{
      .sides = {2, 3}, .scale = 2, .fill = BoxAttrs::Fill::kHatched, .corners = {{.x = 4}}}));
  const Attrs named = Ok(Attrs::Make(BoxType(), {{"sides", Value::List{2, 3}},
                                                 {"zoom", 2},
                                                 {"fill", "hatched"},
                                                 {"corners", Value::List{Value::Map{{"x", 4}}}}}));
  EXPECT_EQ(typed, named);
  EXPECT_EQ(typed.Hash(), named.Hash());
  EXPECT_EQ(typed.ToString(),
            R"(BoxAttrs(sides=[2, 3], scale=2.0, fill="hatched", corners=[Corner(x=4)]))");
  EXPECT_EQ(named.As<BoxAttrs>()->corners[0].x, 4);
  EXPECT_EQ(named.As<Corner>(), nullptr);
  EXPECT_EQ(FindAttrsType("shapes.attrs.OldBoxAttrs"), &BoxType());
}

TEST(Attrs, VisitsItsFields) {
  const Attrs attrs = Ok(Attrs::Freeze(BoxAttrs{.sides = {1, 1}, .dtype = DType::kInt8}));
  std::vector<std::string> types;
  attrs.VisitFields(
      [&](const Field& field, const Value&) { types.push_back(NameOf(*field.type)); });
  EXPECT_THAT(types,
              ElementsAre("list[int]", "float", "enum", "dtype | None", "list[Corner]", "str"));
  std::vector<std::string> changed;
  attrs.VisitNonDefaultFields(
      [&](const Field& field, const Value&) { changed.emplace_back(field.name); });
  EXPECT_THAT(changed, ElementsAre("sides", "dtype"));
}

TEST(Attrs, AnErrorNamesTheFieldTheValueAndWhatIsAllowed) {
  EXPECT_EQ(ErrorOf(Attrs::Make(BoxType(), {})), "BoxAttrs: sides (list[int]) is required");
  EXPECT_EQ(Refusal("sides", Value::List{1, 0}), "BoxAttrs: sides[1] must be at least 1, not 0");
  EXPECT_EQ(Refusal("sides", Value::List{1}),
            "BoxAttrs: sides must have length 2 or 3, not 1 ([1])");
  EXPECT_EQ(Refusal("sides", Value::List{1.5}),
            "BoxAttrs: sides must be int, not 1.5 (at index 0)");
  EXPECT_THAT(Refusal("fill", "soldi"), HasSubstr(R"(one of "solid", "hatched", not "soldi")"));
  EXPECT_THAT(Refusal("scale", INT64_MAX), HasSubstr("none is exactly"));
  EXPECT_THAT(Refusal("label", "\xFF"), HasSubstr("label must be valid UTF-8"));
  EXPECT_THAT(Refusal("lable", ""), HasSubstr("did you mean 'label'?"));
  EXPECT_THAT(Refusal("corners", Value::List(3, Value::Map())), HasSubstr("too many corners"));
  EXPECT_THAT(ErrorOf(Attrs::Freeze(BoxAttrs{.sides = {1, 1}, .corners = {{.x = -1}}})),
              HasSubstr("corners[0]: Corner: x must be at least 0, not -1"));
}

TEST(Attrs, FloatsCompareByTheirBitsWithEveryNanAlike) {
  const auto scaled = [](double scale) {
    return Ok(Attrs::Freeze(BoxAttrs{.sides = {1, 1}, .scale = scale}));
  };
  EXPECT_EQ(scaled(std::nan("1")), scaled(-std::nan("2")));
  EXPECT_EQ(scaled(std::nan("1")).Hash(), scaled(-std::nan("2")).Hash());
  EXPECT_NE(scaled(0.0), scaled(-0.0));
  EXPECT_NE(scaled(0.0), scaled(1e-300));
}

TEST(Attrs, NamedDimsInNestedStructsAreBound) {
  const Attrs attrs =
      Ok(Attrs::Freeze(BoxAttrs{.sides = {1, 1}, .corners = {{.size = Ok(Dim::Parse("2 * n"))}}}));
  EXPECT_EQ(Ok(BindDims(attrs, {{"n", 4}})).As<BoxAttrs>()->corners[0].size, Dim(8));
  EXPECT_THAT(ErrorOf(BindDims(attrs, {{"n", 0}})), HasSubstr("size must be at least 1"));
}

TEST(Attrs, ADictHoldsOnlyWhatCanBeSaved) {
  EXPECT_THAT(ErrorOf(Attrs::Freeze(DictAttrs{.dict = {{"f", Value::Of(&BoxType)}}})),
              HasSubstr("may hold only"));
  Value deep;
  for (int i = 0; i < 100; ++i) deep = Value::List(1, deep);
  EXPECT_THAT(ErrorOf(Attrs::Freeze(DictAttrs{.dict = {{"deep", deep}}})),
              HasSubstr("nests more than"));
}

template <typename T>
constexpr bool kUnitTakes = requires(Expr like, T attrs) { shapes::ops::Unit(like, attrs); };

TEST(Call, CannotBeGivenAnotherOpsAttrs) {
  static_assert(std::is_aggregate_v<BoxAttrs> && kUnitTakes<BoxAttrs> && !kUnitTakes<Corner>);
  EXPECT_EQ(
      ErrorOf(Call::Make(Ok(Op::Get("shapes.box")), {Scalar(1)}, Ok(Attrs::Freeze(Corner{})))),
      "shapes.box takes shapes.attrs.BoxAttrs, not shapes.attrs.Corner");
}

TEST(Call, ResetsUnusedFieldsAndMayLeaveOutOptionalInputs) {
  const Attrs given = Ok(Attrs::Freeze(BoxAttrs{.sides = {4, 5, 6}}));
  const Ref<Call> unit = Ok(Call::Make(Ok(Op::Get("shapes.unit")), {Scalar(1)}, given));
  EXPECT_THAT(unit->attrs().As<BoxAttrs>()->sides, ElementsAre(1, 1));
  EXPECT_EQ(TypeOf(Ok(Call::Make(Ok(Op::Get("shapes.box")), {Scalar(1)}, given))),
            "float32[4, 5, 6]");
}

TEST(Call, GivesAnUnusedDTypeAValueThatItMayHave) {
  const Ref<Call> plain = Ok(Call::Make(Ok(Op::Get("shapes.plain")), {Scalar(1)}));
  EXPECT_EQ(KindOf(plain->attrs().As<shapes::PaintAttrs>()->dtype), DTypeKind::kFloat);
}

}  // namespace
}  // namespace opforge::testing
