#include "python/src/arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "opforge/eval/dlpack.h"
#include "python/src/convert.h"
#include "python/src/gil.h"
#include "python/src/literals.h"

namespace opforge::python {
namespace {

static_assert(std::is_same_v<Py_ssize_t, int64_t> && std::endian::native == std::endian::little);

nb::object Helper(const char* name) { return nb::module_::import_("opforge._arrays").attr(name); }

std::optional<DType> DTypeOfBuffer(const Py_buffer& view) {
  const char* format = view.format != nullptr ? view.format : "B";
  if (*format == '@' || *format == '=' || *format == '<') ++format;
  if (format[0] == '\0' || (format[1] != '\0' && *format != 'Z')) return std::nullopt;
  if (*format == 'f' && view.itemsize == 4) return DType::kFloat32;
  // Which of these is 64 bits wide depends on the platform.
  const bool is_wide = view.itemsize == 8;
  if (std::strchr("lqn", *format) != nullptr) return is_wide ? DType::kInt64 : DType::kInt32;
  if (std::strchr("LQN", *format) != nullptr) return is_wide ? DType::kUInt64 : DType::kUInt32;
  for (int i = 0; i < kNumDTypes; ++i) {
    const auto dtype = static_cast<DType>(i);
    const char* known = BufferFormatOf(dtype);
    if (known != nullptr && std::strcmp(known, format) == 0 && SizeOf(dtype) == view.itemsize)
      return dtype;
  }
  return std::nullopt;
}

class Buffer {
 public:
  explicit Buffer(nb::handle value)
      : ok_(PyObject_GetBuffer(value.ptr(), &view_, PyBUF_RECORDS_RO) == 0) {
    if (!ok_) PyErr_Clear();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (ok_) PyBuffer_Release(&view_);
  }

  bool ok() const { return ok_; }
  const Py_buffer& view() const { return view_; }

 private:
  Py_buffer view_;
  bool ok_;
};

absl::StatusOr<Ref<TensorType>> TypeOfBuffer(const Py_buffer& view, DType dtype,
                                             const TensorType* expected) {
  const std::span<const int64_t> shape(view.shape, view.ndim);
  if (expected != nullptr && expected->is_static() && expected->dtype() == dtype &&
      std::ranges::equal(expected->extents(), shape)) {
    return Ref<TensorType>(expected);
  }
  return TensorType::Make(shape, dtype);
}

absl::StatusOr<Tensor> ShareBuffer(std::unique_ptr<Buffer> buffer, DType dtype) {
  const Py_buffer& view = buffer->view();
  std::vector<int64_t> strides;
  for (int axis = 0; view.strides != nullptr && axis < view.ndim; ++axis) {
    strides.push_back(view.strides[axis] / view.itemsize);
  }
  const DLTensor source = {.data = view.buf,
                           .device = {kDLCPU, 0},
                           .ndim = view.ndim,
                           .dtype = ToDLPack(dtype),
                           .shape = view.shape,
                           .strides = strides.empty() ? nullptr : strides.data(),
                           .byte_offset = 0};
  const auto release = [](void* context) {
    // Whoever took the tensor by DLPack may let go of it after the interpreter has ended.
    if (Py_IsInitialized() != 0) WithGil([&] { delete static_cast<Buffer*>(context); });
  };
  return FromDLPack(source, release, buffer.release());
}

// Null if `value` has no buffer of a known format. `dtype` says how to read the elements instead.
Tensor FromBuffer(nb::handle value, std::optional<DType> dtype, const TensorType* expected,
                  const Place& place) {
  auto buffer = std::make_unique<Buffer>(value);
  if (!buffer->ok()) return {};
  const Py_buffer& view = buffer->view();
  if (!dtype) dtype = DTypeOfBuffer(view);
  if (!dtype) return {};
  // NumPy's dates and records export their raw bytes.
  if (dtype == DType::kUInt8 && view.ndim == 1 && !Unwrap(value).is(value)) return {};

  // NumPy's bools may be other bytes than 0 and 1, which only FromDLPack mends.
  if (view.len <= kMaxCopiedBytes && dtype != DType::kBool &&
      PyBuffer_IsContiguous(&view, 'C') != 0) {
    return ValueOrRaiseAt(
        place, Tensor::FromBytes(ValueOrRaiseAt(place, TypeOfBuffer(view, *dtype, expected)),
                                 {static_cast<const char*>(view.buf), size_t(view.len)}));
  }
  // DLPack counts strides in elements, which those of a field of a record are not.
  const auto is_whole = [&](Py_ssize_t stride) { return stride % view.itemsize == 0; };
  if (view.strides != nullptr && !std::all_of(view.strides, view.strides + view.ndim, is_whole)) {
    const nb::bytes packed(Own(PyMemoryView_FromObject(value.ptr())).attr("tobytes")());
    return ValueOrRaiseAt(
        place, Tensor::FromBytes(ValueOrRaiseAt(place, TypeOfBuffer(view, *dtype, expected)),
                                 {packed.c_str(), packed.size()}));
  }
  return ValueOrRaiseAt(place, ShareBuffer(std::move(buffer), *dtype));
}

template <typename Managed>
Tensor Consume(nb::handle capsule, const char* name, const char* used_name, const Place& place) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (PyCapsule_SetName(capsule.ptr(), used_name) != 0) nb::raise_python_error();
  return ValueOrRaiseAt(place, FromDLPack(managed));
}

Tensor FromCapsule(nb::handle capsule, const Place& place) {
  if (PyCapsule_IsValid(capsule.ptr(), kVersionedCapsule) != 0) {
    return Consume<DLManagedTensorVersioned>(capsule, kVersionedCapsule, "used_dltensor_versioned",
                                             place);
  }
  if (PyCapsule_IsValid(capsule.ptr(), kUnversionedCapsule) != 0) {
    return Consume<DLManagedTensor>(capsule, kUnversionedCapsule, "used_dltensor", place);
  }
  RefuseValue(place, "a DLPack capsule that has not been used", capsule);
}

nb::object AskForCapsule(nb::handle producer) {
  const nb::object method = producer.attr("__dlpack__");
  try {
    return method(nb::arg("max_version") =
                      nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method();  // A producer from before DLPack 1.0, as the protocol prescribes.
}

// `texts` is a list of bytes.
Tensor FromTexts(nb::handle shape, nb::handle texts, const Place& place) {
  std::vector<std::string_view> views;
  for (const nb::handle item : texts) {
    views.emplace_back(PyBytes_AS_STRING(item.ptr()), PyBytes_GET_SIZE(item.ptr()));
  }
  return ValueOrRaiseAt(place, Tensor::FromStrings(ToVector(shape, place, ToInt), views));
}

// Null if `value` is no array.
Tensor FromArray(nb::handle value, const TensorType* expected, const Place& place) {
  // Bools may have been written to since, so they are looked at again.
  if (const Tensor* tensor = IfTensor(value);
      tensor != nullptr && tensor->dtype() != DType::kBool) {
    return *tensor;
  }
  RefuseMasked(value);
  // NumPy's buffer costs a fifth of its capsule, and holds the same memory.
  if (PyObject_CheckBuffer(value.ptr()) != 0) {
    if (Tensor tensor = FromBuffer(value, std::nullopt, expected, place)) return tensor;
  }
  if (!IsArray(value)) return {};
  if (PyCapsule_CheckExact(value.ptr())) return FromCapsule(value, place);
  if (nb::hasattr(value, "__dlpack__") && !nb::hasattr(value, "__array_interface__")) {
    return FromCapsule(AskForCapsule(value), place);
  }
  // NumPy exports neither the dtypes of ml_dtypes nor swapped bytes.
  const nb::object array = Helper("in_native_order")(value);
  if (const nb::object texts = Helper("as_texts")(array); !texts.is_none()) {
    return FromTexts(array.attr("shape"), texts, place);
  }
  const DType dtype = ToDType(array.attr("dtype"), place);
  Tensor tensor = FromBuffer(Helper("as_bits")(array), dtype, expected, place);
  if (!tensor) RefuseValue(place, "an array whose memory can be read", value);
  return tensor;
}

}  // namespace

bool IsNumber(nb::handle value) { return PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()); }

bool IsBareNumber(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyFloat_CheckExact(object) || PyLong_Check(object) || PyComplex_CheckExact(object))
    return true;
  return PyFloat_Check(object) && !IsArray(value);
}

bool IsArray(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyType_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object)) return false;
  return PyObject_CheckBuffer(object) != 0 || PyCapsule_CheckExact(object) ||
         nb::hasattr(value, "__dlpack__") || nb::hasattr(value, "__array__");
}

Tensor ToTensor(nb::handle value, const TensorType* expected, const Place& place) {
  if (!PyBytes_Check(value.ptr())) {
    if (Tensor tensor = FromArray(value, expected, place)) return tensor;
  }
  if (const Expr* expr = IfExpr(value); expr != nullptr && (*expr)->As<Constant>() != nullptr) {
    return (*expr)->As<Constant>()->data();
  }
  if (expected != nullptr && !IsReal(expected->dtype())) {
    const nb::object array = Helper("from_literal")(value, ToPython(expected->dtype()));
    if (array.is_none()) RefuseKind(place, absl::StrCat("an array of ", expected->dtype()), value);
    return FromArray(array, expected, place);
  }
  return FromLiteral(value, expected ? std::optional(expected->dtype()) : std::nullopt, place);
}

Tensor ToConstantData(nb::handle value, std::optional<DType> dtype, const Place& place) {
  Tensor tensor = ToTensor(value, dtype ? TensorType::Scalar(*dtype).get() : nullptr, place);
  if (dtype && tensor.dtype() != *dtype) return Cast(tensor, *dtype, place);
  if (IfExpr(value) != nullptr) return tensor;
  return tensor.is_exclusive() ? tensor : ValueOrRaiseAt(place, tensor.Copy());
}

}  // namespace opforge::python
