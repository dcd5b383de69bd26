// The arguments and results of programs and kernels, between Python and Datum.
//
// A tuple is a tuple, a sequence is a list, and an optional is its value or None.

#ifndef OPFORGE_PYTHON_SRC_DATA_H_
#define OPFORGE_PYTHON_SRC_DATA_H_

#include <cstddef>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/expr.h"
#include "python/src/arrays.h"
#include "python/src/errors.h"

namespace opforge::python {

// `expected` may be null. If `donated` is not null, the value may hold what opforge.donate returns,
// and it is set if that is so. Such a tensor is exclusive if its memory can be written.
Datum ToDatum(nb::handle value, const TypeNode* expected, const Place& place,
              bool* donated = nullptr);

nb::object DatumToPython(const Datum& datum, Access access = Access::kWritable);

// Finds the parameters of a function, which must outlive it, by names that need not be distinct.
class ParameterNames {
 public:
  explicit ParameterNames(const Function& function) : function_(&function) {}

  // Raises an error that starts with `owner` unless exactly one has the name.
  size_t Find(nb::handle name, const char* owner);

 private:
  const Function* function_;
  // Filled on first use.
  absl::flat_hash_map<std::string_view, size_t> positions_;
};

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_DATA_H_
