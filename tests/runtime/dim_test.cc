#include <algorithm>
#include <cmath>
#include <future>
#include <random>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/facts.h"
#include "opforge/core/index_map.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kRounds = 20000;

Dim D(std::string_view text) { return Ok(Dim::Parse(text)); }

TEST(Dim, SimplifiesToANormalForm) {
  const std::pair<const char*, const char*> cases[] = {
      {"2 * k // 2", "k"},
      {"(a + b) * (a - b)", "a * a - b * b"},
      {"n * 3 * (h + 1) // (h + 1)", "3 * n"},
      {"6 * n * c // (4 * c)", "n + n // 2"},
      {"(h - 1) // 2 + 1", "(h + 1) // 2"},
      {"(h // 2 + 1) // 3", "(h + 2) // 6"},
      {"(4 * k + 6) % 4", "2"},
      {"min(n, n + 1)", "n"},
      {"max(n, 0)", "n"},
      {"min(min(n, m), m)", "min(m, n)"},
      {"min(n, 9223372036854775807)", "n"},
      {"5 - n", "5 - n"},
      {"min(s, 1) + max(s - 1, 0)", "s"},
      {"s - max(s - 3, 0)", "min(s, 3)"},
      {"max(n, 2) - 2", "max(n - 2, 0)"},
      {"min(2 * s + 2, 10)", "2 * min(s, 4) + 2"},
      {"min(min(s + k, 9) + k, 9)", "min(2 * k + s, 9)"},
      {"min(s, 2) + max(min(s, 6) - 2, 0)", "min(s, 6)"},
      {"max(s - 4, 0) + min(s, 2) + max(min(s, 4) - 2, 0)", "s"},
      {"min(max(s - 2, 0), 8)", "max(min(s - 2, 8), 0)"},
      {"max(max(n - 1, 0) - 1, 0)", "max(n - 2, 0)"},
      {"min(n, n // 2 + n % 2)", "(n + 1) // 2"},
      {"max(n - 9223372036854775807, 0)", "0"},
      {"(s + 1) // 2 + (max(s - 1, 0) + 1) // 2", "s"},
      {"s // 3 + (s + 1) // 3 + (s + 2) // 3", "s"},
      {"s // 4 + (s + 2) // 4", "s // 2"},
      {"s * min(s, 1)", "s"},
      {"n - 1 + n * min(max(1 - n, 0), 1)", "n - 1"},
      {"n - n // 2", "(n + 1) // 2"},
      {"n - 4 * (n // 4)", "n % 4"},
      {"n // 4 * 4 + n % 4", "n"},
      {"h + (7 - h % 7) % 7", "7 * ((h + 6) // 7)"},
      {"(h + (w - h % w) % w) % w", "0"},
      {"-(-h // 8)", "(h + 7) // 8"},
      {"(s // 2 + n) // 2", "(2 * n + s) // 4"},
      {"b * s * 32 // (b * s)", "32"},
      {"b * (h * w + 1) * 32 // (b * (h * w + 1) * 8)", "4"},
      {"None * 0", "0"},
      {"? + 1", "None"},
      {"-7 // 2", "-4"},
      {"-9223372036854775808", "-9223372036854775808"},
  };
  for (const auto& [text, simplified] : cases) EXPECT_EQ(D(text).ToString(), simplified) << text;
}

TEST(Dim, SumsAreTheSameHoweverTheyAreReached) {
  const Dim wanted = D("a * b + 2 * a + c + 7");
  const Dim shifted = Ok(dims::Add(D("c + 2 * a + b * a - 5"), 12));
  const Dim merged = Ok(dims::Sub(D("3 * a + b + c + 7"), D("a + b - a * b")));
  const Dim elsewhere = std::async([] { return D("7 + c + a * (b + 2)"); }).get();
  for (const Dim& dim : {shifted, merged, elsewhere}) {
    EXPECT_EQ(dim, wanted);
    EXPECT_EQ(dim.Hash(), wanted.Hash());
    EXPECT_EQ(dims::SizeOf(dim), 8);
    EXPECT_EQ(dims::Less(dim, 7), Truth::kFalse);
    EXPECT_EQ(dims::Less(dim, 8), Truth::kUndecided);
  }
  EXPECT_EQ(Ok(dims::Sub(D("n + 3"), 3)).name(), "n");
  EXPECT_EQ(Ok(dims::Sub(D("n + 3"), D("n"))), Dim(3));
  EXPECT_THAT(ErrorOf(dims::Add(D("n + 1"), INT64_MAX)), HasSubstr("overflows"));
  EXPECT_THAT(ErrorOf(dims::Add(D("n"), INT64_MIN)), HasSubstr("overflows"));
}

TEST(Dim, ComparisonsAreDecidedOnlyWhenCertain) {
  EXPECT_EQ(dims::Less(D("n"), 0), Truth::kFalse);
  EXPECT_EQ(dims::Less(D("n"), D("n + 1")), Truth::kTrue);
  EXPECT_EQ(dims::Less(D("n"), 5), Truth::kUndecided);
  EXPECT_EQ(dims::Equal(D("2 * k"), 7), Truth::kFalse);
  EXPECT_EQ(dims::Less(D("n"), D("min(n, 4) // 2")), Truth::kFalse);
  EXPECT_EQ(dims::Equal(D("n"), D("m")), Truth::kUndecided);
  EXPECT_EQ(dims::Equal(Dim::Unknown(), Dim::Unknown()), Truth::kUndecided);
  EXPECT_EQ(dims::Unify(D("n"), 3), Dim(3));
  EXPECT_EQ(dims::Unify(Dim::Unknown(), D("n")), D("n"));
  EXPECT_EQ(dims::Unify(2, 3), std::nullopt);
}

TEST(Dim, RefusesWhatItCannotHold) {
  EXPECT_THAT(ErrorOf(dims::Mul(INT64_MAX, 2)), HasSubstr("overflows"));
  EXPECT_THAT(ErrorOf(dims::FloorDiv(INT64_MIN, -1)), HasSubstr("overflows"));
  EXPECT_THAT(ErrorOf(Dim::Parse("n % 0")), HasSubstr("division by zero"));
  EXPECT_THAT(ErrorOf(Dim::Parse("n / 2")), HasSubstr("divide with //"));
  EXPECT_THAT(ErrorOf(Dim::Parse("lambda")), HasSubstr("cannot name a size"));
  EXPECT_THAT(ErrorOf(Dim::Parse(std::string(100000, '('))), HasSubstr("nests"));
  std::string product = "1";
  for (int i = 0; i < 40; ++i) absl::StrAppend(&product, " * (a", i, " + b", i, ")");
  EXPECT_THAT(ErrorOf(Dim::Parse(product)), HasSubstr("terms and factors"));
}

// A random expression, with the value that it has for `numbers`.
struct Drawn {
  Dim dim;
  int64_t value;
};

Drawn Draw(std::mt19937& random, const DimBindings& numbers, int depth) {
  if (depth == 0) {
    const auto name = std::next(numbers.begin(), std::uniform_int_distribution(0, 2)(random));
    const int64_t number = std::uniform_int_distribution(-6, 8)(random);
    return random() % 2 == 0 ? Drawn{number, number} : Drawn{D(name->first), name->second.number()};
  }
  Drawn a = Draw(random, numbers, depth - 1);
  const Drawn b = Draw(random, numbers, static_cast<int>(random() % depth));
  const auto quotient = [&] {
    return static_cast<int64_t>(
        std::floor(static_cast<double>(a.value) / static_cast<double>(b.value)));
  };
  switch (random() % 8) {
    case 0:
      return {Ok(dims::Add(a.dim, b.dim)), a.value + b.value};
    case 1:
      return {Ok(dims::Sub(a.dim, b.dim)), a.value - b.value};
    case 2:
      return {Ok(dims::Mul(a.dim, b.dim)), a.value * b.value};
    case 3:
      return {Ok(dims::Min(a.dim, b.dim)), std::min(a.value, b.value)};
    case 4:
      return {Ok(dims::Max(a.dim, b.dim)), std::max(a.value, b.value)};
    case 5:
      return b.value == 0 ? a : Drawn{Ok(dims::Mod(a.dim, b.dim)), a.value - quotient() * b.value};
    default:
      return b.value == 0 ? a : Drawn{Ok(dims::FloorDiv(a.dim, b.dim)), quotient()};
  }
}

TEST(Dim, RandomExpressionsKeepTheirValuesAndReadBack) {
  std::mt19937 random(1);
  for (int round = 0; round < kRounds; ++round) {
    DimBindings numbers;
    for (const char* name : {"a", "b", "c"}) numbers[name] = static_cast<int64_t>(random() % 9);
    const Drawn x = Draw(random, numbers, 1 + round % 5);
    const Drawn y = Draw(random, numbers, 2);
    ASSERT_EQ(Ok(dims::Substitute(x.dim, numbers)), Dim(x.value)) << x.dim.ToString();
    ASSERT_EQ(D(x.dim.ToString()).ToString(), x.dim.ToString());
    ASSERT_EQ(D(x.dim.ToString()).Hash(), x.dim.Hash());
    ASSERT_NE(dims::Less(x.dim, y.dim), x.value < y.value ? Truth::kFalse : Truth::kTrue);
    ASSERT_NE(dims::Equal(x.dim, y.dim), x.value == y.value ? Truth::kFalse : Truth::kTrue);
  }
}

TEST(Dim, StaysSmallThroughAThousandLayers) {
  for (const char* layer : {"min(x + k, 4096)", "(x + 1) // 2", "x // 2 + k", "(x + 2) // 3 + 1",
                            "max(min(x, 5000) - 2, 0)", "min(x, 3) + max(x - 2, 0) // 2 * 2",
                            "2 * ((x + 1) // 2)", "max(x - 1, 0) + k"}) {
    const DimBindings numbers = {{"s", 12345}, {"k", 7}};
    Dim dim = D("s");
    Dim value = 12345;
    for (int depth = 0; depth < 1000; ++depth) {
      dim = Ok(dims::Substitute(D(layer), {{"x", dim}}));
      value = Ok(dims::Substitute(D(layer), {{"x", value}, {"k", 7}}));
      ASSERT_LE(dims::SizeOf(dim), 40) << layer << " at " << depth << ": " << dim.ToString();
      ASSERT_EQ(Ok(dims::Substitute(dim, numbers)), value) << layer << ": " << dim.ToString();
    }
  }
}

TEST(Dim, BroadcastIsExactAtEverySize) {
  EXPECT_EQ(dims::Broadcast(D("s"), D("min(s, 1)")), D("s"));
  EXPECT_EQ(dims::Broadcast(D("min(s, 512)"), D("s")), D("s"));
  EXPECT_EQ(dims::Broadcast(D("n"), 7), Dim(7));
  EXPECT_EQ(dims::Broadcast(D("2 * n + 2"), 7), std::nullopt);
  const Dim both = *dims::Broadcast(D("a"), D("b"));
  const int64_t cases[][3] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 0}, {1, 1, 1}, {1, 5, 5}, {5, 5, 5}};
  for (const auto& [a, b, wanted] : cases) {
    EXPECT_EQ(Ok(dims::Substitute(both, {{"a", a}, {"b", b}})), Dim(wanted));
  }
}

// Reads `a <= b or c == d`.
Condition C(std::string_view text) {
  Condition condition;
  for (const std::string_view part : absl::StrSplit(text, " or ")) {
    const size_t at = part.find_first_of("<>=!");
    const Dim a = D(part.substr(0, at));
    const Dim b = D(part.substr(at + 2));
    const Comparison choices[] = {Comparison::AtMost(a, b), Comparison::AtMost(b, a),
                                  Comparison::Equal(a, b), !Comparison::Equal(a, b)};
    condition.alternatives.push_back(choices[std::string_view("<>=!").find(part[at])]);
  }
  return condition;
}

Facts Given(std::string_view text) {
  Facts facts;
  for (const std::string_view part : absl::StrSplit(text, "; ", absl::SkipEmpty())) {
    facts = facts.With(C(part)).value();
  }
  return facts;
}

TEST(Facts, SimplifyDims) {
  const char* cases[][3] = {
      {"s <= 512", "min(s, 512)", "s"},
      {"s >= 1", "max(s - 1, 0) + min(t, 2)", "s + min(t - 1, 1)"},
      {"a == b", "32 * b * s // (a * s)", "32"},
      {"a == b; b == 3", "a + b", "6"},
      {"h % 4 == 0", "2 * ((h + 1) // 2)", "h"},
      {"h % 4 == 0; w % 4 == 0", "16 * (h // 4) * (w // 4)", "h * w"},
      {"h % 4 == 0; w % 4 == 0", "c * h * w // ((h // 4) * (w // 4))", "16 * c"},
      {"h % 4 == 0", "(h + 6) % 4", "2"},
      {"total == past + s", "b * (past + s)", "b * total"},
      {"s <= 3", "s // 4 + s % 4", "s"},
      {"_d1 == n + 1", "2 * _d1", "2 * n + 2"},
  };
  for (const auto& [facts, dim, wanted] : cases) {
    EXPECT_EQ(Given(facts).Simplify(D(dim)).ToString(), wanted) << facts;
  }
}

TEST(Facts, WriteConditionsAsPeopleWould) {
  const char* cases[][3] = {
      {"", "min(s, 512) == s or min(s, 512) == 1 or s == 1", "s <= 512"},
      {"", "(h - 3) // 2 >= 1", "h >= 5"},
      {"", "2 * ((h + 1) // 2) == h", "h % 2 == 0"},
      {"", "b * s * 32 != 0", "b >= 1; s >= 1"},
      {"", "b * s == 8 * b", "b == 0 or s == 8"},
      {"b >= 1", "b * s == 8 * b", "s == 8"},
      {"n >= 3", "n <= 3", "n == 3"},
      {"", "n >= m + 1", "n > m"},
      {"", "max(n - 2, 0) >= 1", "n >= 3"},
  };
  for (const auto& [facts, condition, wanted] : cases) {
    EXPECT_EQ(absl::StrJoin(Given(facts).With(C(condition))->added(), "; "), wanted);
  }
  EXPECT_EQ(Given("n >= 3").With(C("n <= 2")), std::nullopt);
  const Condition several[] = {C("h >= 2"), C("a == b"), C("h >= 9"), C("b == a"), C("h + a >= 4")};
  EXPECT_EQ(absl::StrJoin(SimplifyConditions(several), "; "), "h >= 9; a == b");
}

bool Holds(const Condition& condition, const DimBindings& numbers) {
  return std::ranges::any_of(condition.alternatives, [&](const Comparison& comparison) {
    const int64_t value = Ok(dims::Substitute(comparison.value, numbers)).number();
    if (comparison.relation == Comparison::Relation::kNotNegative) return value >= 0;
    return (value == 0) == (comparison.relation == Comparison::Relation::kZero);
  });
}

TEST(Facts, RandomOnesAgreeWithNumbers) {
  std::mt19937 random(2);
  int simplified = 0;
  for (int round = 0; round < kRounds / 4; ++round) {
    DimBindings numbers;
    for (const char* name : {"a", "b", "c"}) numbers[name] = static_cast<int64_t>(random() % 6);
    Facts facts;
    for (int i = 0; i < 3; ++i) {
      const Drawn x = Draw(random, numbers, i);
      const Drawn y = Draw(random, numbers, 1);
      const Comparison choices[] = {Comparison::Equal(x.dim, y.dim), Comparison::Less(x.dim, y.dim),
                                    Comparison::Equal(Ok(dims::Mod(x.dim, 4)), x.value & 3)};
      Condition condition = {choices[random() % 3]};
      if (!Holds(condition, numbers)) condition = {!condition.alternatives[0]};
      if (random() % 4 == 0) condition.alternatives.push_back(choices[random() % 3]);
      const std::optional<Facts> more = facts.With(condition);
      ASSERT_TRUE(more) << condition.ToString();
      facts = *more;
      for (const Condition& added : facts.added()) {
        ASSERT_TRUE(Holds(added, numbers)) << condition.ToString() << " gave " << added.ToString();
      }
    }
    const Drawn x = Draw(random, numbers, 1 + round % 3);
    const Drawn y = Draw(random, numbers, 1);
    const Dim shorter = facts.Simplify(x.dim);
    simplified += shorter != x.dim ? 1 : 0;
    ASSERT_EQ(Ok(dims::Substitute(shorter, numbers)), Dim(x.value)) << x.dim.ToString();
    ASSERT_NE(facts.Less(x.dim, y.dim), x.value < y.value ? Truth::kFalse : Truth::kTrue);
    ASSERT_NE(facts.Equal(x.dim, y.dim), x.value == y.value ? Truth::kFalse : Truth::kTrue);
    if (std::min(x.value, y.value) >= 0 && (x.value == y.value || x.value == 1 || y.value == 1)) {
      const Dim both = facts.Broadcast(x.dim, y.dim).dim.value();
      ASSERT_EQ(Ok(dims::Substitute(both, numbers)), Dim(x.value == 1 ? y.value : x.value));
    }
  }
  EXPECT_GT(simplified, kRounds / 200);
}

TEST(IndexMap, GivesShapesAndPositions) {
  const IndexMap map = Ok(IndexMap::Parse("lambda i, j: (i // 4, j, i % 4)"));
  EXPECT_EQ(Ok(IndexMap::Parse(map.ToString())), map);
  EXPECT_THAT(Ok(map.MapShape(std::vector<Dim>{9, D("n")})), ElementsAre(3, D("n"), 4));
  EXPECT_THAT(Ok(map.MapShape(std::vector<Dim>{D("4 * k"), 1})), ElementsAre(D("k"), 1, 4));
  const IndexMap swap = Ok(IndexMap::Parse("lambda i, j: [j, 1 - i]"));
  EXPECT_THAT(Ok(swap.MapPositions(std::vector<int64_t>{2, 2})), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(ErrorOf(swap.MapShape(std::vector<Dim>{3, 2})), HasSubstr("as low as -1"));
  EXPECT_THAT(ErrorOf(IndexMap::Parse("lambda i: (k,)")), HasSubstr("k is not one of"));
}

}  // namespace
}  // namespace opforge::testing
