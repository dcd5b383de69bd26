#include "opforge/core/index_map.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/limits.h"
#include "opforge/core/literals.h"
#include "runtime/core/dim_rules.h"

namespace opforge {
namespace {

// Splits at the commas that are outside brackets. A last comma is ignored, as in Python.
std::vector<std::string_view> SplitList(std::string_view text) {
  std::vector<std::string_view> items;
  int64_t depth = 0;
  size_t start = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && depth == 0)) {
      items.push_back(absl::StripAsciiWhitespace(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '(' || text[i] == ')') {
      depth += text[i] == '(' ? 1 : -1;
    }
  }
  if (items.back().empty()) items.pop_back();
  return items;
}

// Removes the brackets around `(a, b)` or `[a, b]`, but not those of `(a) * (b)`.
std::string_view WithoutBrackets(std::string_view text) {
  const bool square = text.starts_with('[') && text.ends_with(']');
  if (!square && !(text.starts_with('(') && text.ends_with(')'))) return text;
  const std::string_view inner = text.substr(1, text.size() - 2);
  int64_t depth = 0;
  for (const char character : inner) {
    if (character == '(') ++depth;
    if (character == ')' && --depth < 0) return text;
  }
  return inner;
}

// The least and the greatest value of an output, as each index runs from 0 to its `last`.
struct Extremes {
  Dim low;
  Dim high;
};

absl::StatusOr<Extremes> ExtremesOf(const Dim& output, const DimBindings& last);

absl::StatusOr<Extremes> Combine(const Extremes& a, const Extremes& b,
                                 absl::StatusOr<Dim> (*rising)(const Dim&, const Dim&)) {
  Extremes result;
  OPFORGE_ASSIGN_OR_RETURN(result.low, rising(a.low, b.low));
  OPFORGE_ASSIGN_OR_RETURN(result.high, rising(a.high, b.high));
  return result;
}

absl::StatusOr<Extremes> ExtremesOfAtom(const Atom& atom, const DimBindings& last) {
  if (atom.kind == Atom::Kind::kName) return Extremes{0, last.at(atom.name)};
  if (atom.is_division() && atom.divisor() == 0) {
    return ValueError("an index map may only divide by a number");
  }
  if (atom.kind == Atom::Kind::kMod) return Extremes{0, atom.divisor() - 1};
  std::vector<Dim> lows;
  std::vector<Dim> highs;
  for (const Dim& operand : atom.operands) {
    OPFORGE_ASSIGN_OR_RETURN(const Extremes extremes, ExtremesOf(operand, last));
    lows.push_back(extremes.low);
    highs.push_back(extremes.high);
  }
  Extremes result;
  OPFORGE_ASSIGN_OR_RETURN(result.low, ApplyOperation(atom.kind, lows));
  OPFORGE_ASSIGN_OR_RETURN(result.high, ApplyOperation(atom.kind, highs));
  return result;
}

absl::StatusOr<Extremes> ExtremesOf(const Dim& output, const DimBindings& last) {
  Extremes sum;
  for (const Term& term : TermsOf(output)) {
    Extremes product{term.coefficient, term.coefficient};
    for (const Ref<Atom>& atom : term.factors) {
      OPFORGE_ASSIGN_OR_RETURN(const Extremes factor, ExtremesOfAtom(*atom, last));
      if (term.factors.size() > 1 && dims::Less(factor.low, 0) != Truth::kFalse) {
        return ValueError("an index map may only multiply what is never negative");
      }
      OPFORGE_ASSIGN_OR_RETURN(product, Combine(product, factor, dims::Mul));
    }
    if (term.coefficient < 0) std::swap(product.low, product.high);
    OPFORGE_ASSIGN_OR_RETURN(sum, Combine(sum, product, dims::Add));
  }
  return sum;
}

}  // namespace

absl::StatusOr<IndexMap> IndexMap::Make(std::vector<std::string> indices,
                                        std::vector<Dim> outputs) {
  if (std::max(indices.size(), outputs.size()) > kMaxRank) {
    return ValueError("an index map has at most ", kMaxRank, " indices and outputs");
  }
  DimNames declared;
  for (const std::string& index : indices) {
    OPFORGE_RETURN_IF_ERROR(Dim::Named(index).status());
    if (!declared.insert(index).second) return ValueError("the index ", index, " is given twice");
  }
  DimNames used;
  for (const Dim& output : outputs) {
    if (output.is_unknown()) return ValueError("an output of an index map cannot be unknown");
    dims::CollectNames(output, used);
  }
  for (const std::string& name : used) {
    if (!declared.contains(name)) return ValueError(name, " is not one of the map's indices");
  }
  IndexMap map;
  map.indices_ = std::move(indices);
  map.outputs_ = std::move(outputs);
  return map;
}

absl::StatusOr<IndexMap> IndexMap::Parse(std::string_view text) {
  std::string_view rest = absl::StripAsciiWhitespace(text);
  const bool has_keyword = absl::ConsumePrefix(&rest, "lambda");
  const size_t colon = rest.find(':');
  if (!has_keyword || colon == std::string_view::npos || IsNameCharacter(rest[0])) {
    return ValueError(StringLiteral(text.substr(0, 200)),
                      " is not an index map, such as \"lambda i, j: (i // 4, j, i % 4)\"");
  }
  const std::vector<std::string_view> indices = SplitList(rest.substr(0, colon));
  std::vector<Dim> outputs;
  for (const std::string_view output :
       SplitList(WithoutBrackets(absl::StripAsciiWhitespace(rest.substr(colon + 1))))) {
    OPFORGE_ASSIGN_OR_RETURN(outputs.emplace_back(), Dim::Parse(output));
  }
  return Make({indices.begin(), indices.end()}, std::move(outputs));
}

absl::StatusOr<std::vector<Dim>> IndexMap::MapShape(std::span<const Dim> shape) const {
  if (shape.size() != indices_.size()) {
    return ValueError("the index map takes ", indices_.size(), " indices, but the tensor has ",
                      shape.size(), " dimensions");
  }
  DimBindings last;
  for (size_t i = 0; i < shape.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(last[indices_[i]], dims::Sub(shape[i], 1));
  }
  const bool empty = std::ranges::find(shape, Dim(0)) != shape.end();
  std::vector<Dim> mapped;
  for (const Dim& output : outputs_) {
    OPFORGE_ASSIGN_OR_RETURN(const Extremes extremes, ExtremesOf(output, last));
    if (!empty && dims::Less(extremes.low, 0) == Truth::kTrue) {
      return ValueError("the index ", output, " may be as low as ", extremes.low);
    }
    OPFORGE_ASSIGN_OR_RETURN(const Dim extent, dims::Add(extremes.high, 1));
    mapped.push_back(extent.is_number() && extent.number() < 0 ? 0 : extent);
  }
  return mapped;
}

absl::StatusOr<std::vector<int64_t>> IndexMap::MapPositions(std::span<const int64_t> shape) const {
  const std::vector<Dim> extents(shape.begin(), shape.end());
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Dim> mapped, MapShape(extents));
  std::vector<int64_t> positions;
  if (std::ranges::find(shape, 0) != shape.end()) return positions;
  std::vector<int64_t> index(shape.size());
  const auto lookup = [&](const std::string& name) -> std::optional<Dim> {
    return index[std::ranges::find(indices_, name) - indices_.begin()];
  };
  for (bool more = true; more;) {
    Dim position = 0;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      OPFORGE_ASSIGN_OR_RETURN(const Dim output, ReplaceNames(outputs_[i], lookup));
      OPFORGE_ASSIGN_OR_RETURN(position, dims::Mul(position, mapped[i]));
      OPFORGE_ASSIGN_OR_RETURN(position, dims::Add(position, output));
    }
    positions.push_back(position.number());
    more = false;
    for (size_t axis = shape.size(); axis-- > 0 && !more;) {
      more = ++index[axis] < shape[axis];
      if (!more) index[axis] = 0;
    }
  }
  return positions;
}

std::string IndexMap::ToString() const {
  return absl::StrCat("lambda", indices_.empty() ? "" : " ", absl::StrJoin(indices_, ", "), ": (",
                      absl::StrJoin(outputs_, ", "), outputs_.size() == 1 ? ",)" : ")");
}

}  // namespace opforge
