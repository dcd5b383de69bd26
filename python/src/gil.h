// Giving up and taking the interpreter's lock.
//
// While the interpreter shuts down, CPython ends any other thread that asks for the GIL by
// unwinding its stack. That would run our destructors without the lock, or abort in a noexcept
// frame. The functions here park such a thread for good instead, as Python 3.14 does itself.

#ifndef OPFORGE_PYTHON_SRC_GIL_H_
#define OPFORGE_PYTHON_SRC_GIL_H_

#include <cxxabi.h>
#include <unistd.h>

#include <memory>

#include "absl/cleanup/cleanup.h"
#include "opforge/core/cancel.h"
#include "python/src/errors.h"

namespace opforge::python {

// Runs `call`, a single call of CPython that may wait for the GIL.
template <typename Call>
auto ParkAtShutdown(const Call& call) {
  try {
    return call();
  } catch (abi::__forced_unwind&) {
    while (true) pause();
  }
}

// Runs `work` while other Python threads run.
template <typename Work>
auto WithoutGil(const Work& work) {
  const absl::Cleanup restore = [state = PyEval_SaveThread()] {
    ParkAtShutdown([&] { PyEval_RestoreThread(state); });
  };
  return work();
}

// Runs `work`, which Ctrl-C can stop.
template <typename Work>
auto Interruptibly(const Work& work) {
  const CancelScope scope(PollSignals);
  return work();
}

// Runs `work` with the GIL, from any thread, whether or not that holds it.
template <typename Work>
auto WithGil(const Work& work) {
  const absl::Cleanup release = [state = ParkAtShutdown(PyGILState_Ensure)] {
    PyGILState_Release(state);
  };
  return work();
}

// Calls a function of the user's, during which the interpreter may pass the GIL around.
template <typename... Args>
nb::object CallBack(nb::handle function, const Args&... args) {
  PyObject* const arguments[] = {args.ptr()...};
  return Own(ParkAtShutdown(
      [&] { return PyObject_Vectorcall(function.ptr(), arguments, sizeof...(Args), nullptr); }));
}

// A reference to a Python object that the runtime may copy and drop without the GIL.
class SharedObject {
 public:
  explicit SharedObject(nb::handle object)
      : object_(object.inc_ref().ptr(), [](PyObject* owned) {
          if (Py_IsInitialized() != 0) WithGil([&] { Py_DECREF(owned); });
        }) {}

  nb::handle get() const { return object_.get(); }

 private:
  std::shared_ptr<PyObject> object_;
};

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_GIL_H_
