#include "opforge/core/dim.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/core/polynomial.h"

namespace opforge {
namespace {

std::string OperandText(const Dim& dim) {
  const Atom* atom = AtomOf(dim);
  const bool bare = atom != nullptr ? !atom->is_division() : dim.is_number() && dim.number() >= 0;
  return bare ? dim.ToString() : absl::StrCat("(", dim, ")");
}

std::string AtomText(const Atom& atom) {
  if (atom.kind == Atom::Kind::kName) return atom.name;
  if (atom.is_division()) {
    return absl::StrCat(OperandText(atom.operands[0]),
                        atom.kind == Atom::Kind::kMod ? " % " : " // ",
                        OperandText(atom.operands[1]));
  }
  return absl::StrCat(atom.kind == Atom::Kind::kMin ? "min(" : "max(",
                      absl::StrJoin(atom.operands, ", "), ")");
}

void AppendTerm(const Term& term, std::string& text) {
  const bool negative = term.coefficient < 0;
  const bool negated = negative && text.empty();
  if (negated) {
    text += "-";
  } else if (!text.empty()) {
    text += negative ? " - " : " + ";
  }
  const int64_t magnitude = std::abs(term.coefficient);
  const char* separator = "";
  if (magnitude != 1 || term.factors.empty()) {
    absl::StrAppend(&text, magnitude);
    separator = " * ";
  }
  const bool alone = magnitude == 1 && term.factors.size() == 1 && !negated;
  for (const Ref<Atom>& atom : term.factors) {
    const bool bare = alone || !atom->is_division();
    absl::StrAppend(&text, separator, bare ? "" : "(", AtomText(*atom), bare ? "" : ")");
    separator = " * ";
  }
}

}  // namespace

std::string_view Dim::name() const {
  const Atom* atom = AtomOf(*this);
  return atom != nullptr ? atom->name : std::string_view();
}

std::string Dim::ToString() const {
  if (is_unknown()) return "None";
  if (is_number()) return absl::StrCat(number());
  std::string text;
  // Positive terms go first, for `5 - n`.
  for (const bool positive : {true, false}) {
    for (const Term& term : Polynomial::At(bits_)->terms()) {
      if ((term.coefficient > 0) == positive) AppendTerm(term, text);
    }
  }
  return text;
}

uint64_t Dim::SharedHash(int64_t bits) { return Polynomial::At(bits)->hash; }

int64_t Dim::Box(int64_t number) { return Polynomial::Box(number); }

int64_t Dim::Unbox(int64_t bits) { return Polynomial::At(bits)->constant(); }

bool Dim::IsBoxedNumber(int64_t bits) { return Polynomial::At(bits)->variables().empty(); }

bool Dim::SharedEqual(int64_t a, int64_t b) {
  const Polynomial& x = *Polynomial::At(a);
  const Polynomial& y = *Polynomial::At(b);
  return x.hash == y.hash && x.Equals(y.variables(), y.constant());
}

void Dim::Retain(int64_t bits) { Polynomial::At(bits)->Retain(); }

void Dim::Release(int64_t bits) {
  if (Polynomial::At(bits)->Release()) Polynomial::Destroy(Polynomial::At(bits));
}

}  // namespace opforge
