#include "python/src/parameters.h"

#include "absl/strings/str_join.h"
#include "python/src/convert.h"

namespace opforge::python {

std::string PythonName(std::string_view name) {
  const bool is_keyword =
      nb::module_::import_("keyword").attr("iskeyword")(ToStr(name)).is(nb::handle(Py_True));
  return absl::StrCat(name, is_keyword ? "_" : "");
}

void Parameters::Add(const char* name, FormerNames former_names) {
  const size_t index = size();
  const auto add_spellings = [&](const char* spelling) {
    spellings_.emplace_back(spelling, index);
    spellings_.emplace_back(PythonName(spelling), index);
  };
  add_spellings(name);
  PyObject* keyword =
      Own(PyUnicode_InternFromString(spellings_.back().first.c_str())).release().ptr();
  keywords_.push_back(keyword);
  names_.push_back(PyUnicode_AsUTF8(keyword));
  for (const char* former : former_names) add_spellings(former);
}

size_t Parameters::IndexOf(nb::handle keyword) const {
  const std::string_view name = ToText(keyword, {owner(), "a keyword"});
  for (const auto& [spelling, index] : spellings_) {
    if (spelling == name) return index;
  }
  const std::vector<std::string_view> names(names_.begin(), names_.end());
  const std::string hint = DidYouMean(name, names);
  Raise(WrongKindError(owner_, " has no parameter '", name, "'",
                       hint.empty() ? absl::StrCat("; it takes ", Listing()) : hint));
}

size_t Parameters::MatchByText(PyObject* kwnames, size_t position, size_t positional) const {
  const size_t index = IndexOf(PyTuple_GET_ITEM(kwnames, position));
  size_t count = index < positional ? 1 : 0;
  for (const nb::handle keyword : nb::borrow<nb::tuple>(kwnames)) {
    if (IndexOf(keyword) == index) ++count;
  }
  if (count > 1) Raise(WrongKindError(place(index).ToString(), " is given twice"));
  return index;
}

void Parameters::RaiseMissing(size_t index) const {
  Raise(WrongKindError(place(index).ToString(), " is required"));
}

void Parameters::RaiseTooMany(size_t count) const {
  Raise(WrongKindError(owner_, " takes ", Listing(), ", but got ", count,
                       count == 1 ? " argument" : " arguments"));
}

std::string Parameters::Listing() const {
  return names_.empty() ? "nothing" : absl::StrCat("(", absl::StrJoin(names_, ", "), ")");
}

}  // namespace opforge::python
