// The arguments and results of programs and kernels, between Python and Datum.
//
// A tuple is a tuple, a sequence is a list, and an optional is its value or None.

#ifndef OPFORGE_PYTHON_SRC_DATA_H_
#define OPFORGE_PYTHON_SRC_DATA_H_

#include "opforge/eval/datum.h"
#include "python/src/arrays.h"
#include "python/src/errors.h"

namespace opforge::python {

// `expected` may be null. If `donated` is not null, the value may hold what opforge.donate returns,
// and it is set if that is so. Such a tensor is exclusive if its memory can be written.
Datum ToDatum(nb::handle value, const TypeNode* expected, const Place& place,
              bool* donated = nullptr);

nb::object DatumToPython(const Datum& datum, Access access = Access::kWritable);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_DATA_H_
