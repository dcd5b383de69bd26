#include "python/src/errors.h"

#include <unistd.h>

#include <cstring>
#include <exception>
#include <new>
#include <optional>

#include "absl/strings/cord.h"
#include "python/src/gil.h"

namespace opforge::python {
namespace {

constexpr std::string_view kExceptionPayload = "opforge/python_exception";
constexpr std::string_view kCallbackFailed = "raised by a Python callback";

const char* ErrorClassOf(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
      return IsTypeCheckError(status) ? "TypeCheckError" : "InvalidValueError";
    case absl::StatusCode::kAlreadyExists:
      return "InvalidValueError";
    case absl::StatusCode::kFailedPrecondition:
      return "WrongTypeError";
    case absl::StatusCode::kNotFound:
      return "NotFoundError";
    case absl::StatusCode::kOutOfRange:
      return "OutOfRangeError";
    case absl::StatusCode::kResourceExhausted:
      return "OutOfMemoryError";
    case absl::StatusCode::kUnimplemented:
      return "UnsupportedError";
    default:
      return "Error";
  }
}

nb::object FromErrorsModule(const char* name) {
  return nb::module_::import_("opforge.errors").attr(name);
}

std::string MustBe(const Place& place, std::string_view allowed, nb::handle value) {
  const nb::str described(FromErrorsModule("_describe")(value));
  return absl::StrCat(place.ToString(), " must be ", allowed, ", not ", described.c_str());
}

// What the runtime added to the message, which is the op and the call, becomes a note.
[[noreturn]] void RaiseAgain(nb::handle exception, std::string_view message) {
  if (message != kCallbackFailed) FromErrorsModule("_add_note")(exception, ToStr(message));
  PyErr_Restore(exception.type().inc_ref().ptr(), exception.inc_ref().ptr(),
                PyException_GetTraceback(exception.ptr()));
  nb::raise_python_error();
}

}  // namespace

nb::str ToStr(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  return nb::steal<nb::str>(
      Own(PyUnicode_DecodeUTF8(text.data(), size, "backslashreplace")).release());
}

void RaiseAs(const char* error_class, std::string_view message) {
  PyErr_SetObject(FromErrorsModule(error_class).ptr(), ToStr(message).ptr());
  nb::raise_python_error();
}

void Raise(const absl::Status& status) {
  if (const std::optional<absl::Cord> payload = status.GetPayload(kExceptionPayload)) {
    PyObject* exception = nullptr;
    std::memcpy(static_cast<void*>(&exception), std::string(*payload).data(), sizeof(PyObject*));
    RaiseAgain(exception, status.message());
  }
  RaiseAs(ErrorClassOf(status), status.message());
}

namespace {

absl::Status CaptureCurrentError(std::string_view message) {
  PyObject *type = nullptr, *exception = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &exception, &traceback);
  PyErr_NormalizeException(&type, &exception, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(exception, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);

  // The payload's bytes are the address. Its releaser owns the reference, so the exception lives
  // exactly as long as some copy of the status does.
  auto* address = new PyObject*(exception);
  absl::Status status = absl::CancelledError(message);
  status.SetPayload(kExceptionPayload,
                    absl::MakeCordFromExternal(
                        {reinterpret_cast<const char*>(address), sizeof(PyObject*)}, [address] {
                          WithGil([&] { Py_DECREF(*address); });
                          delete address;
                        }));
  return status;
}

}  // namespace

absl::Status CaptureException() {
  RestoreException();
  return CaptureCurrentError(kCallbackFailed);
}

absl::Status PollSignals() {
  // Handlers run only on the main thread, so the others need not wait for the GIL.
  if (gettid() != getpid()) return absl::OkStatus();
  return WithGil([] {
    return PyErr_CheckSignals() == 0 ? absl::OkStatus() : CaptureCurrentError("interrupted");
  });
}

void RestoreException() {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      Raise(absl::ResourceExhaustedError("out of memory"));
    }
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

std::string Place::ToString() const {
  if (parent == nullptr) return absl::StrCat(owner, ": ", name);
  if (name != nullptr) return absl::StrCat(parent->ToString(), ".", name);
  return absl::StrCat(parent->ToString(), "[", index, "]");
}

void RefuseKind(const Place& place, std::string_view allowed, nb::handle value) {
  Raise(WrongKindError(MustBe(place, allowed, value)));
}

void RefuseValue(const Place& place, std::string_view allowed, nb::handle value) {
  Raise(ValueError(MustBe(place, allowed, value)));
}

void RaiseAt(const Place& place, const absl::Status& status) {
  const char* separator = status.message().starts_with("must ") ? " " : ": ";
  Raise(Annotate(status, absl::StrCat(place.ToString(), separator)));
}

}  // namespace opforge::python
