// Python classes made with the CPython API, for the objects that programs make by the million.
//
// An instance is a Box: the object header and one C++ value, with none of nanobind's bookkeeping.
// Construction and properties are direct calls. Methods are ordinary nanobind functions.
//
// Use nb::class_ unless a row of benchmarks/objects.py needs this. The rows cover attrs, builders,
// expressions, types, tensors and prepared programs. DType is here too, as it is a subclass of str,
// which nanobind cannot make.
//
//   Class({.name = "opforge.Var", .doc = "...", .base = expr,
//          .constructor = ConstructorOf<MakeVar>("Var", {"name", "type"}, 1)})
//       .Property<VarName>("name", "...")
//       .Finish(module);

#ifndef OPFORGE_PYTHON_SRC_CLASS_H_
#define OPFORGE_PYTHON_SRC_CLASS_H_

#include <array>
#include <cstddef>
#include <exception>
#include <initializer_list>
#include <new>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "python/src/errors.h"
#include "python/src/parameters.h"

namespace opforge::python {

template <typename T>
struct Box {
  static nb::object New(PyTypeObject* type, T value) {
    Box* box = PyObject_New(Box, type);
    if (box == nullptr) nb::raise_python_error();
    new (&box->value) T(std::move(value));
    return nb::steal(&box->head);
  }

  // `object` must be a Box<T>.
  static T& Of(nb::handle object) { return reinterpret_cast<Box*>(object.ptr())->value; }

  // Null unless `object` is an instance of `type`.
  static const T* If(nb::handle object, PyTypeObject* type) {
    PyTypeObject* actual = Py_TYPE(object.ptr());
    return actual == type || actual->tp_base == type ? &Of(object) : nullptr;
  }

  static void Delete(PyObject* object) {
    PyTypeObject* type = Py_TYPE(object);
    Of(object).~T();
    PyObject_Free(object);
    Py_DECREF(type);
  }

  PyObject head;
  T value;
};

// Slot<F>::Call is F as CPython calls it: an exception becomes null or -1, with the error set.
template <auto kFunction>
struct Slot;

template <typename Result, typename... Args, Result (*kFunction)(Args...)>
struct Slot<kFunction> {
  static constexpr bool kReturnsObject = std::is_base_of_v<nb::object, Result>;

  static std::conditional_t<kReturnsObject, PyObject*, Result> Call(Args... args) {
    try {
      if constexpr (kReturnsObject) {
        return kFunction(args...).release().ptr();
      } else {
        return kFunction(args...);
      }
    } catch (const std::exception&) {
      RestoreException();
      if constexpr (kReturnsObject) {
        return nullptr;
      } else {
        return -1;
      }
    }
  }
};

template <auto kFunction>
PyType_Slot SlotOf(int id) {
  return {id, reinterpret_cast<void*>(&Slot<kFunction>::Call)};
}

// The result of tp_richcompare for a class that has only == and !=.
inline nb::object EqualityResult(bool equal, int comparison) {
  if (comparison != Py_EQ && comparison != Py_NE) return nb::not_implemented();
  return nb::borrow(equal == (comparison == Py_EQ) ? Py_True : Py_False);
}

// CPython keeps the hash -1 for errors.
inline Py_hash_t ToHash(uint64_t hash) { return static_cast<Py_hash_t>(hash >> 1); }

struct Constructor {
  vectorcallfunc call = nullptr;
  // As CPython reads it from the start of a docstring. May be empty.
  std::string signature = {};
};

template <auto kMake, size_t kCount>
struct ConstructorCall {
  static nb::object Call(PyObject* /*type*/, PyObject* const* args, size_t nargsf,
                         PyObject* kwnames) {
    std::array<nb::handle, kCount> values;
    parameters->Match(args, nargsf, kwnames, [&](size_t i, PyObject* value) { values[i] = value; });
    for (size_t i = 0; i < kCount; ++i) {
      if (values[i].is_valid()) continue;
      if (i < required) parameters->RaiseMissing(i);
      values[i] = Py_None;
    }
    return std::apply(kMake, values);
  }

  static inline const Parameters* parameters;
  static inline size_t required;
};

// Calls kMake with one handle per name. The first `required` must be given; the rest default to
// None.
template <auto kMake, size_t kCount>
Constructor ConstructorOf(const char* owner, const char* const (&names)[kCount], size_t required) {
  auto* parameters = new Parameters(owner);
  std::string signature = absl::StrCat(owner, "(");
  for (size_t i = 0; i < kCount; ++i) {
    parameters->Add(names[i]);
    absl::StrAppend(&signature, i > 0 ? ", " : "", names[i], i < required ? "" : "=None");
  }
  using Target = ConstructorCall<kMake, kCount>;
  Target::parameters = parameters;
  Target::required = required;
  return {Slot<&Target::Call>::Call, signature + ")\n--\n\n"};
}

// The size and destructor of instances. A subclass inherits them.
struct Layout {
  template <typename T>
  static constexpr Layout Of() {
    return {sizeof(Box<T>), Box<T>::Delete};
  }

  size_t size = 0;
  destructor destroy = nullptr;
};

// Defines a class that lives as long as the process. Its instances are frozen, so a copy of one is
// the instance itself.
class Class {
 public:
  struct Spec {
    // With its module: "opforge.Var".
    std::string name;
    std::string doc;
    Layout layout = {};
    PyTypeObject* base = nullptr;
    // Without one, Python code cannot make instances.
    Constructor constructor = {};
    std::vector<PyType_Slot> slots = {};
    unsigned int flags = 0;
  };

  explicit Class(Spec spec);

  PyTypeObject* type() const { return type_; }

  Class& Set(const char* name, nb::handle value);
  Class& MatchArgs(std::initializer_list<const char*> names);

  // `name` and `doc` must live as long as the class.
  Class& Property(const char* name, const char* doc, getter get, void* closure = nullptr);

  // kGet takes the instance.
  template <auto kGet>
  Class& Property(const char* name, const char* doc) {
    return Property(name, doc, [](PyObject* self, void*) { return Slot<kGet>::Call(self); });
  }

  // As nanobind's `def`. Nothing checks the class of `self`: the function must.
  template <typename Function, typename... Extra>
  Class& Method(const char* name, Function function, const Extra&... extra) {
    // With a scope, nanobind would add an overload to a method of that name instead of hiding it.
    return Set(name,
               nb::cpp_function(std::move(function), nb::name(name), nb::is_method(), extra...));
  }
  template <typename Function, typename... Extra>
  Class& StaticMethod(const char* name, Function function, const Extra&... extra) {
    return Set(
        name, nb::cpp_function(std::move(function), nb::scope(handle()), nb::name(name), extra...));
  }

  // Makes the class immutable, and adds it to `module` if there is one.
  PyTypeObject* Finish(nb::handle module = {});

 private:
  nb::handle handle() const { return reinterpret_cast<PyObject*>(type_); }

  PyTypeObject* type_;
};

// `__reduce__` for whatever JSON can hold, and `__str__` for programs.
nb::object ReduceToJson(nb::handle self);
nb::object TextOf(PyObject* self);

// Spec::slots for a class whose instances have a vectorcallfunc as the start of their value.
std::vector<PyType_Slot> CallableSlots(std::vector<PyType_Slot> others = {});

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_CLASS_H_
