#include "ops/kernels/math/einsum_equation.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "opforge/core/errors.h"

namespace opforge::kernels {
namespace {

constexpr std::string_view kEllipsis = "...";

// The part of an equation that describes one tensor.
struct Term {
  std::string letters;
  // Where among the letters `...` stands, if anywhere.
  size_t ellipsis = std::string::npos;

  bool has_ellipsis() const { return ellipsis != std::string::npos; }
};

absl::StatusOr<Term> ParseTerm(std::string_view text) {
  Term term{.letters = std::string(text), .ellipsis = text.find(kEllipsis)};
  if (term.has_ellipsis()) term.letters.erase(term.ellipsis, kEllipsis.size());
  if (!std::ranges::all_of(term.letters, absl::ascii_isalpha)) {
    return ValueError("'", text, "' in equation may hold only letters and one '...'");
  }
  return term;
}

// Without an arrow, the result keeps the letters that appear once.
Term ImplicitOutput(const std::vector<Term>& inputs) {
  std::string all;
  for (const Term& term : inputs) all += term.letters;
  Term output{.letters = "", .ellipsis = 0};
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::ranges::count(all, letter) == 1) output.letters += letter;
  }
  return output;
}

// Labels 0 to `total` are those of `...`, of which this tensor has the last `own`.
std::vector<int> LabelsOf(const Term& term, const std::string& letters, int own, int total) {
  std::vector<int> labels;
  for (size_t i = 0; i <= term.letters.size(); ++i) {
    if (i == term.ellipsis) {
      for (int label = total - own; label < total; ++label) labels.push_back(label);
    }
    if (i < term.letters.size()) labels.push_back(static_cast<int>(letters.find(term.letters[i])));
  }
  return labels;
}

}  // namespace

absl::StatusOr<EinsumEquation> ParseEinsum(std::string_view equation, std::span<const int> ranks) {
  const std::string text = absl::StrReplaceAll(equation, {{" ", ""}});
  const std::vector<std::string_view> sides = absl::StrSplit(text, absl::MaxSplits("->", 1));
  const std::vector<std::string_view> operands = absl::StrSplit(sides[0], ',');
  if (operands.size() != ranks.size()) {
    return ValueError("equation '", equation, "' has ", operands.size(), " operands, but data has ",
                      ranks.size());
  }

  std::vector<Term> inputs;
  std::vector<int> unnamed;
  for (size_t i = 0; i < operands.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(Term term, ParseTerm(operands[i]));
    if (std::cmp_greater(term.letters.size(), ranks[i]) ||
        (std::cmp_less(term.letters.size(), ranks[i]) && !term.has_ellipsis())) {
      return ValueError("'", operands[i], "' in equation does not fit data[", i,
                        "], which has rank ", ranks[i]);
    }
    unnamed.push_back(ranks[i] - static_cast<int>(term.letters.size()));
    inputs.push_back(std::move(term));
  }
  const int total = std::ranges::max(unnamed);

  EinsumEquation result;
  result.letters.assign(total, '.');
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (const char letter : inputs[i].letters) {
      if (result.letters.find(letter) == std::string::npos) result.letters += letter;
    }
    result.inputs.push_back(LabelsOf(inputs[i], result.letters, unnamed[i], total));
  }
  result.num_labels = static_cast<int>(result.letters.size());

  OPFORGE_ASSIGN_OR_RETURN(const Term output,
                           sides.size() == 2 ? ParseTerm(sides[1]) : ImplicitOutput(inputs));
  if (total > 0 && !output.has_ellipsis()) {
    return ValueError("the result in equation '", equation, "' needs the '...' of its operands");
  }
  for (size_t i = 0; i < output.letters.size(); ++i) {
    const std::string_view letter(&output.letters[i], 1);
    if (result.letters.find(letter) == std::string::npos) {
      return ValueError("the result in equation has the label ", letter, ", but no operand does");
    }
    if (output.letters.find(letter) != i) {
      return ValueError("the result in equation has the label ", letter, " more than once");
    }
  }
  result.output = LabelsOf(output, result.letters, total, total);
  return result;
}

}  // namespace opforge::kernels
