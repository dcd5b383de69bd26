// Parameters: matches the arguments of a vectorcall to names.

#ifndef OPFORGE_PYTHON_SRC_PARAMETERS_H_
#define OPFORGE_PYTHON_SRC_PARAMETERS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opforge/core/descriptor.h"
#include "python/src/errors.h"

namespace opforge::python {

// The name in Python: a keyword takes a trailing underscore.
std::string PythonName(std::string_view name);

// Each parameter can be given by position or by keyword. Instances are never destroyed, as they
// would outlive the interpreter.
class Parameters {
 public:
  // `owner` is the name of the function or class, for messages.
  explicit Parameters(std::string owner) : owner_(std::move(owner)) {}

  void Add(const char* name, FormerNames former_names = {});

  const char* owner() const { return owner_.c_str(); }
  size_t size() const { return keywords_.size(); }
  nb::handle keyword(size_t index) const { return keywords_[index]; }
  Place place(size_t index) const { return {owner(), names_[index]}; }

  // Calls `take(index, value)` once for each argument.
  template <typename Take>
  void Match(PyObject* const* args, size_t nargsf, PyObject* kwnames, const Take& take) const {
    const size_t positional = PyVectorcall_NARGS(nargsf);
    if (positional > size()) RaiseTooMany(positional);
    for (size_t i = 0; i < positional; ++i) take(i, args[i]);
    const size_t named = kwnames == nullptr ? 0 : PyTuple_GET_SIZE(kwnames);
    for (size_t i = 0; i < named; ++i) {
      // Keywords in source code are interned, so their addresses nearly always tell.
      size_t index = positional;
      while (index < size() && keywords_[index] != PyTuple_GET_ITEM(kwnames, i)) ++index;
      if (index == size()) index = MatchByText(kwnames, i, positional);
      take(index, args[positional + i]);
    }
  }

  // By any name of the parameter. An unknown one raises an error that suggests the nearest.
  size_t IndexOf(nb::handle keyword) const;

  [[noreturn]] void RaiseMissing(size_t index) const;

 private:
  size_t MatchByText(PyObject* kwnames, size_t position, size_t positional) const;
  [[noreturn]] void RaiseTooMany(size_t count) const;
  std::string Listing() const;

  std::string owner_;
  std::vector<PyObject*> keywords_;
  std::vector<const char*> names_;
  std::vector<std::pair<std::string, size_t>> spellings_;
};

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_PARAMETERS_H_
