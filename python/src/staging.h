// Staging: the quickest way for small NumPy arrays into a prepared program.
//
// Asking NumPy for a buffer and allocating a tensor takes longer than running an op on a hundred
// elements. So a program whose parameters are all small and static keeps a tensor for each, and
// arrays of exactly that type are copied straight into it.

#ifndef OPFORGE_PYTHON_SRC_STAGING_H_
#define OPFORGE_PYTHON_SRC_STAGING_H_

#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/expr.h"
#include "python/src/errors.h"

namespace opforge::python {

class Staging {
 public:
  // It takes no arguments unless every parameter is a small static tensor.
  explicit Staging(const Function& function);

  // Copies one argument per parameter into data(), and returns whether all were fit for that. If
  // so, it refuses any others until Release.
  bool Acquire(PyObject* const* args, size_t count);
  void Release() { is_free_ = true; }

  absl::Span<const Datum> data() const { return data_; }

 private:
  std::vector<Datum> data_;
  bool is_free_ = false;
};

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_STAGING_H_
