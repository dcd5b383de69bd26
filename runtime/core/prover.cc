#include "runtime/core/prover.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "opforge/core/floor_division.h"
#include "runtime/core/polynomial.h"

namespace opforge {
namespace {

using Relation = Comparison::Relation;

constexpr int kMaxColumns = 20;
constexpr size_t kMaxRows = 128;
constexpr int kMaxCases = 128;

// Says that the constant, plus each coefficient times its column's variable, is not negative.
struct Row {
  static Row Unit(int column, int64_t coefficient = 1, int64_t constant = 0) {
    Row row{constant};
    row.at[column] = coefficient;
    return row;
  }

  int64_t constant = 0;
  int64_t at[kMaxColumns] = {};
};
using Rows = std::vector<Row>;

bool Mix(int64_t s, int64_t a, int64_t t, int64_t b, int64_t& sum) {
  const __int128_t wide = static_cast<__int128_t>(s) * a + static_cast<__int128_t>(t) * b;
  sum = static_cast<int64_t>(wide);
  return wide == sum && sum != INT64_MIN;
}

// s * a + t * b + constant. If that overflows, a row that says nothing.
Row Mix(int64_t s, const Row& a, int64_t t = 0, const Row& b = {}, int64_t constant = 0,
        int columns = kMaxColumns) {
  Row sum;
  bool fits = Mix(s, a.constant, t, b.constant, sum.constant) &&
              Mix(1, sum.constant, 1, constant, sum.constant);
  for (int i = 0; i < columns; ++i) {
    if ((a.at[i] | b.at[i]) != 0) fits = fits && Mix(s, a.at[i], t, b.at[i], sum.at[i]);
  }
  return fits ? sum : Row();
}

// Adds `row` in lowest terms, with its constant rounded as integers allow. Returns false if it
// cannot hold.
bool Insert(Row row, int columns, Rows& rows) {
  int64_t common = 0;
  for (int i = 0; i < columns && common != 1; ++i) {
    if (row.at[i] != 0) common = std::gcd(common, row.at[i]);
  }
  if (common == 0) return row.constant >= 0;
  if (common > 1) {
    for (int i = 0; i < columns; ++i) row.at[i] /= common;
    row.constant = FloorQuotient(row.constant, common);
  }
  for (Row& other : rows) {
    if (!std::equal(row.at, row.at + columns, other.at)) continue;
    other.constant = std::min(other.constant, row.constant);
    return true;
  }
  if (rows.size() < kMaxRows) rows.push_back(row);
  return true;
}

// The column that makes the fewest new rows, among those that lose no integer reasoning if there
// are any. Returns -1 if there are no rows.
int ChooseColumn(const Rows& rows, int columns) {
  int best = -1;
  int64_t least = INT64_MAX;
  for (int i = 0; i < columns; ++i) {
    int64_t lower = 0;
    int64_t upper = 0;
    bool steep_lower = false;
    bool steep_upper = false;
    for (const Row& row : rows) {
      lower += row.at[i] > 0 ? 1 : 0;
      upper += row.at[i] < 0 ? 1 : 0;
      steep_lower = steep_lower || row.at[i] > 1;
      steep_upper = steep_upper || row.at[i] < -1;
    }
    const int64_t cost = lower * upper + (steep_lower && steep_upper ? 1 << 20 : 0);
    if (lower + upper == 0 || cost >= least) continue;
    best = i;
    least = cost;
    if (cost == 0) break;
  }
  return best;
}

bool IsInfeasible(const Rows& given, int columns) {
  Rows rows;
  Rows next;
  rows.reserve(given.size());
  next.reserve(given.size());
  for (const Row& row : given) {
    if (!Insert(row, columns, rows)) return true;
  }
  for (int i = ChooseColumn(rows, columns); i >= 0; i = ChooseColumn(rows, columns)) {
    next.clear();
    for (const Row& row : rows) {
      if (row.at[i] == 0) next.push_back(row);
    }
    for (const Row& lower : rows) {
      if (lower.at[i] <= 0) continue;
      for (const Row& upper : rows) {
        if (upper.at[i] >= 0 || next.size() >= kMaxRows) continue;
        if (!Insert(Mix(-upper.at[i], lower, lower.at[i], upper, 0, columns), columns, next)) {
          return true;
        }
      }
    }
    rows.swap(next);
  }
  return false;
}

class Problem {
 public:
  // Most problems are this small.
  Problem() {
    columns_.reserve(4);
    rows_.reserve(6);
  }

  // Notes what `condition` says of a single atom. All are noted before any is added.
  void Note(const Condition& condition) {
    if (condition.alternatives.size() != 1) return;
    const auto& [value, relation] = condition.alternatives[0];
    const std::span<const Term> terms = VariableTerms(value);
    if (terms.size() != 1 || terms[0].atom() == nullptr || relation == Relation::kNotZero ||
        std::abs(terms[0].coefficient) != 1) {
      return;
    }
    const int64_t edge = -terms[0].coefficient * ConstantOf(value);
    const bool exact = relation == Relation::kZero;
    bounds_.emplace_back(terms[0].atom(),
                         Interval(exact || terms[0].coefficient > 0 ? edge : -Interval::kInfinity,
                                  exact || terms[0].coefficient < 0 ? edge : Interval::kInfinity));
  }

  void Add(const Condition& condition) {
    const size_t place = splits_.size();
    Split cases;
    for (const auto& [value, relation] : condition.alternatives) {
      const std::optional<Row> row = RowOf(value);
      if (!row) return;
      if (relation == Relation::kNotZero) {
        cases.push_back({Mix(1, *row, 0, {}, -1)});
        cases.push_back({Mix(-1, *row, 0, {}, -1)});
      } else {
        cases.push_back({*row, relation == Relation::kZero ? Mix(-1, *row) : Row()});
      }
    }
    if (cases.size() == 1) {
      rows_.insert(rows_.end(), cases[0].begin(), cases[0].end());
    } else {
      splits_.insert(splits_.begin() + place, std::move(cases));
    }
  }

  bool IsRefuted() {
    RelateProducts();
    return Refute(0);
  }

 private:
  // At least one of these pairs of rows holds.
  using Split = std::vector<std::array<Row, 2>>;

  bool Refute(size_t split) {
    if (++cases_ > kMaxCases) return false;
    if (IsInfeasible(rows_, static_cast<int>(columns_.size()))) return true;
    if (split == splits_.size()) return false;
    return std::ranges::all_of(splits_[split], [&](const std::array<Row, 2>& pair) {
      rows_.insert(rows_.end(), pair.begin(), pair.end());
      const bool refuted = Refute(split + 1);
      rows_.resize(rows_.size() - pair.size());
      return refuted;
    });
  }

  Interval Bounds(const Atom& atom) const {
    Interval range = atom.range;
    if (bounds_.empty()) return range;
    if (!atom.operands.empty()) range = RangeOfAtom(atom, [&](const Dim& d) { return Bounds(d); });
    for (const auto& [bounded, bounds] : bounds_) {
      if (bounded->hash != atom.hash || CompareAtoms(*bounded, atom) != 0) continue;
      const Interval both(std::max(range.low(), bounds.low()),
                          std::min(range.high(), bounds.high()));
      if (both.low() <= both.high()) range = both;
    }
    return range;
  }

  Interval Bounds(const Term::Factors& factors) const {
    Interval product = Interval::Point(1);
    for (const Ref<Atom>& factor : factors) product = product * Bounds(*factor);
    return product;
  }

  Interval Bounds(const Dim& dim) const {
    Interval sum = Interval::Point(ConstantOf(dim));
    for (const Term& term : VariableTerms(dim)) {
      sum = sum + Interval::Point(term.coefficient) * Bounds(term.factors);
    }
    return sum;
  }

  std::optional<Row> RowOf(const Dim& dim) {
    if (dim.is_unknown() || ConstantOf(dim) == INT64_MIN) return std::nullopt;
    Row row{ConstantOf(dim)};
    for (const Term& term : VariableTerms(dim)) {
      const int column = ColumnOf(term.factors);
      if (column < 0) return std::nullopt;
      row.at[column] = term.coefficient;
    }
    return row;
  }

  // Returns -1 if there is no room. A column without factors stands for a quotient.
  int NewColumn(const Term::Factors* factors) {
    if (columns_.size() == kMaxColumns) return -1;
    columns_.push_back(factors);
    return static_cast<int>(columns_.size()) - 1;
  }

  int ColumnOf(const Term::Factors& factors) {
    const auto found = std::ranges::find_if(columns_, [&](const Term::Factors* other) {
      return other != nullptr && CompareFactors(*other, factors) == 0;
    });
    if (found != columns_.end()) return static_cast<int>(found - columns_.begin());
    const int column = NewColumn(&factors);
    if (column < 0) return column;
    const Interval range = Bounds(factors);
    if (range.low() != -Interval::kInfinity) {
      rows_.push_back(Row::Unit(column, 1, static_cast<int64_t>(-range.low())));
    }
    if (range.high() != Interval::kInfinity) {
      rows_.push_back(Row::Unit(column, -1, static_cast<int64_t>(range.high())));
    }
    if (factors.size() == 1 && factors[0]->is_extreme()) DefineExtreme(*factors[0], column);
    if (factors.size() == 1 && factors[0]->is_division()) DefineDivision(*factors[0], column);
    return column;
  }

  void DefineExtreme(const Atom& atom, int column) {
    const int64_t sign = atom.kind == Atom::Kind::kMax ? 1 : -1;
    const Row self = Row::Unit(column);
    Split cases;
    for (const Dim& operand : atom.operands) {
      const std::optional<Row> row = RowOf(operand);
      if (!row) continue;
      rows_.push_back(Mix(sign, self, -sign, *row));
      cases.push_back({Mix(-sign, self, sign, *row)});
    }
    if (cases.size() == atom.operands.size()) splits_.push_back(std::move(cases));
  }

  void DefineDivision(const Atom& atom, int column) {
    const Row self = Row::Unit(column);
    const int64_t divisor = atom.divisor();
    const bool is_mod = atom.kind == Atom::Kind::kMod;
    if (divisor == 0) {
      // A remainder is below its divisor, and a quotient is at most its dividend.
      if (atom.range.low() < 0) return;
      if (const std::optional<Row> limit = RowOf(atom.operands[is_mod ? 1 : 0])) {
        rows_.push_back(Mix(1, *limit, -1, self, is_mod ? -1 : 0));
      }
      return;
    }
    const std::optional<Row> top = RowOf(atom.operands[0]);
    const int quotient = is_mod ? NewColumn(nullptr) : column;
    if (!top || quotient < 0) return;
    // The dividend, less the multiple and the remainder, is from 0 to this.
    const int64_t slack = is_mod ? 0 : divisor - 1;
    Row taken = Row::Unit(quotient, divisor);
    if (is_mod) taken.at[column] = 1;
    rows_.push_back(Mix(1, *top, -1, taken));
    rows_.push_back(Mix(-1, *top, 1, taken, slack));
  }

  // Bounds a product by each other column that holds some of its factors: b * s is at least s if b
  // is at least 1.
  void RelateProducts() {
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i] == nullptr || columns_[i]->size() < 2) continue;
      for (size_t j = 0; j < columns_.size(); ++j) {
        if (i == j || columns_[j] == nullptr) continue;
        const std::optional<Term> rest = DivideTerm({1, *columns_[i]}, {1, *columns_[j]});
        if (!rest || Bounds(*columns_[j]).low() < 0) continue;
        const Interval scale = Bounds(rest->factors);
        const Row whole = Row::Unit(static_cast<int>(i));
        const Row part = Row::Unit(static_cast<int>(j));
        if (scale.low() > 0)
          rows_.push_back(Mix(1, whole, -static_cast<int64_t>(scale.low()), part));
        if (scale.high() != Interval::kInfinity) {
          rows_.push_back(Mix(-1, whole, static_cast<int64_t>(scale.high()), part));
        }
      }
    }
  }

  std::vector<std::pair<const Atom*, Interval>> bounds_;
  std::vector<const Term::Factors*> columns_;
  Rows rows_;
  std::vector<Split> splits_;
  int cases_ = 0;
};

// Whether the dim reaches both ends of its range, so that a proof can add nothing. A sum of
// distinct names does, and so does its quotient by a number.
bool HasExactRange(const Dim& dim) {
  const std::span<const Term> terms = VariableTerms(dim);
  const Atom* only = terms.size() == 1 ? terms[0].atom() : nullptr;
  if (only != nullptr && only->kind == Atom::Kind::kFloorDiv && only->divisor() != 0) {
    return HasExactRange(only->operands[0]);
  }
  return std::ranges::all_of(
      terms, [](const Term& term) { return term.atom() && term.atom()->depth == 0; });
}

}  // namespace

bool Refutes(std::span<const Condition> supposed, std::span<const Condition* const> known) {
  Problem problem;
  for (const Condition& condition : supposed) problem.Note(condition);
  for (const Condition* condition : known) problem.Note(*condition);
  for (const Condition& condition : supposed) problem.Add(condition);
  for (const Condition* condition : known) problem.Add(*condition);
  return problem.IsRefuted();
}

bool Proves(const Comparison& claim, std::span<const Condition* const> known) {
  if (claim.value.is_unknown()) return false;
  const Interval range = RangeOf(claim.value);
  if (claim.relation == Relation::kNotNegative) {
    if (range.low() >= 0) return true;
    if (known.empty() && HasExactRange(claim.value)) return false;
  }
  if (claim.value.is_number()) {
    return claim.relation == (claim.value.number() == 0 ? Relation::kZero : Relation::kNotZero);
  }
  const Condition opposite = {!claim};
  return Refutes({&opposite, 1}, known);
}

}  // namespace opforge
