// Raising the exceptions of opforge/errors.py, and carrying Python's through the runtime.
//
// Everything that raises does so by throwing nanobind::python_error, which nanobind, or Slot in
// class.h, hands back to the interpreter. All of it needs the GIL.

#ifndef OPFORGE_PYTHON_SRC_ERRORS_H_
#define OPFORGE_PYTHON_SRC_ERRORS_H_

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "opforge/core/errors.h"

namespace opforge::python {

namespace nb = nanobind;

// The classes of opforge/errors.py that no status code stands for.
inline constexpr char kBadAttributeError[] = "BadAttributeError";
inline constexpr char kDifferenceError[] = "DifferenceError";
inline constexpr char kExportError[] = "ExportError";
inline constexpr char kFileError[] = "FileError";
inline constexpr char kLoadError[] = "LoadError";

[[noreturn]] void RaiseAs(const char* error_class, std::string_view message);

// Raises the class that "opforge/core/errors.h" gives for the code. If the status came from
// CaptureException, it raises that exception again.
[[noreturn]] void Raise(const absl::Status& status);

inline void RaiseIfError(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <typename T>
T ValueOrRaise(absl::StatusOr<T>&& result) {
  if (!result.ok()) Raise(result.status());
  return *std::move(result);
}

// Takes the new reference that a CPython function returned, or raises the error that it set.
inline nb::object Own(PyObject* result) {
  if (result == nullptr) nb::raise_python_error();
  return nb::steal(result);
}

// Inside a catch block: a kCancelled status that keeps the exception alive.
absl::Status CaptureException();

// Runs Python's signal handlers, and captures what they raise. It takes the GIL if it must. A
// CancelScope that polls this makes Ctrl-C stop the work of the runtime.
absl::Status PollSignals();

// Inside a catch block: makes the exception the interpreter's current error.
void RestoreException();

// Where a value was passed, such as "reshape: newshape[1]". It borrows its names and its parent.
struct Place {
  Place Element(size_t position) const { return {nullptr, nullptr, this, position}; }
  Place Member(const char* member) const { return {nullptr, member, this}; }
  std::string ToString() const;

  const char* owner;
  const char* name;
  const Place* parent = nullptr;
  size_t index = 0;
};

// Both raise "<place> must be <allowed>, not <value>": as a TypeError, and as a ValueError.
[[noreturn]] void RefuseKind(const Place& place, std::string_view allowed, nb::handle value);
[[noreturn]] void RefuseValue(const Place& place, std::string_view allowed, nb::handle value);

// Raises `status` with the place in front of its message.
[[noreturn]] void RaiseAt(const Place& place, const absl::Status& status);

template <typename T>
T ValueOrRaiseAt(const Place& place, absl::StatusOr<T>&& result) {
  if (!result.ok()) RaiseAt(place, result.status());
  return *std::move(result);
}

// Bytes that are not UTF-8 become escapes.
nb::str ToStr(std::string_view text);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_ERRORS_H_
