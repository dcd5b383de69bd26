// opforge.Tensor, which exports its elements by DLPack and by the buffer protocol.

#include "opforge/eval/dlpack.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"
#include "python/src/literals.h"

namespace opforge::python {
namespace {

struct Exported {
  Tensor tensor;
  Access access;
};

constexpr int64_t kMaxShownElements = 1000;

PyTypeObject* tensor_class;

const Tensor& TensorOf(PyObject* self) { return Box<Exported>::Of(self).tensor; }

const Tensor& Self(nb::handle self) {
  const Tensor* tensor = IfTensor(self);
  if (tensor == nullptr) RefuseKind({"Tensor", "self"}, "a Tensor", self);
  return *tensor;
}

int GetBuffer(PyObject* self, Py_buffer* view, int flags) {
  const auto& [tensor, access] = Box<Exported>::Of(self);
  const auto wants = [flags](int request) { return (flags & request) == request; };
  view->obj = nullptr;
  const char* format = BufferFormatOf(tensor.dtype());
  if (format == nullptr && (wants(PyBUF_FORMAT) || tensor.dtype() == DType::kString)) {
    RaiseAs(kExportError, absl::StrCat("a buffer cannot hold ", tensor.dtype(), "; use numpy()"));
  }
  if (wants(PyBUF_WRITABLE) && access == Access::kReadOnly) {
    RaiseAs(kExportError, "the tensor is read-only");
  }
  const std::span<const int64_t> shape = tensor.shape();
  if (wants(PyBUF_F_CONTIGUOUS) && tensor.size() > 0 &&
      std::ranges::count_if(shape, [](int64_t extent) { return extent > 1; }) > 1) {
    RaiseAs(kExportError, "the tensor is row-major");
  }

  Py_ssize_t* strides = nullptr;
  if (wants(PyBUF_STRIDES) && !shape.empty()) {
    strides = new Py_ssize_t[shape.size()];
    size_t stride = SizeOf(tensor.dtype());  // It may wrap around, but only if there is no element.
    for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      strides[axis] = static_cast<Py_ssize_t>(stride);
    }
  }
  *view = {
      .buf = tensor.mutable_data(),
      .obj = Py_NewRef(self),
      .len = static_cast<Py_ssize_t>(tensor.byte_size()),
      .itemsize = SizeOf(tensor.dtype()),
      .readonly = access == Access::kReadOnly ? 1 : 0,
      .ndim = wants(PyBUF_ND) ? tensor.rank() : 1,
      .format = wants(PyBUF_FORMAT) ? const_cast<char*>(format) : nullptr,
      .shape = wants(PyBUF_ND) && !shape.empty() ? const_cast<int64_t*>(shape.data()) : nullptr,
      .strides = strides,
      .suboffsets = nullptr,
      .internal = strides};
  return 0;
}

void ReleaseBuffer(PyObject* /*self*/, Py_buffer* view) {
  delete[] static_cast<Py_ssize_t*>(view->internal);
}

// A consumer renames the capsule, and calls the deleter itself.
template <const char* kName, typename Managed>
nb::object ToCapsule(Managed* managed) {
  PyObject* capsule = PyCapsule_New(managed, kName, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kName) == 0) return;
    const nb::error_scope keep_pending_error;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, kName));
    unused->deleter(unused);
  });
  if (capsule == nullptr) managed->deleter(managed);
  return Own(capsule);
}

nb::object CpuDevice() { return nb::make_tuple(static_cast<int>(kDLCPU), 0); }

nb::object Export(nb::handle self, nb::handle stream, nb::handle max_version, nb::handle dl_device,
                  nb::handle copy) {
  const char* owner = "__dlpack__";
  const Tensor& tensor = Self(self);
  const Access access = Box<Exported>::Of(self).access;
  if (!stream.is_none()) RefuseValue({owner, "stream"}, "None on the CPU", stream);
  if (!dl_device.is_none() && !dl_device.equal(CpuDevice())) {
    RaiseAs(kExportError, "a tensor can only be exported to the CPU");
  }
  bool is_versioned = false;
  if (!max_version.is_none()) {
    const std::vector<int64_t> version = ToVector(max_version, {owner, "max_version"}, ToInt);
    is_versioned = !version.empty() && version[0] >= DLPACK_MAJOR_VERSION;
  }

  if (tensor.dtype() == DType::kString || (BitsOf(tensor.dtype()) < 8 && !is_versioned)) {
    RaiseAs(kExportError,
            absl::StrCat("this DLPack cannot hold ", tensor.dtype(), "; use numpy()"));
  }

  // The older capsule cannot say "read-only", so it must not share such elements.
  const bool must_copy = access == Access::kReadOnly && !is_versioned;
  const bool copies = copy.is_none() ? must_copy : ToBool(copy, {owner, "copy"});
  if (must_copy && !copies) {
    RaiseAs(kExportError, "a read-only tensor can only be shared by DLPack 1.0 or newer");
  }
  Tensor data = copies ? ValueOrRaise(tensor.Copy()) : tensor;
  if (!is_versioned) return ToCapsule<kUnversionedCapsule>(ToUnversionedDLPack(std::move(data)));
  DLManagedTensorVersioned* managed =
      ToDLPack(std::move(data), access == Access::kReadOnly && !copies);
  if (copies) managed->flags |= DLPACK_FLAG_BITMASK_IS_COPIED;
  return ToCapsule<kVersionedCapsule>(managed);
}

nb::object Shape(PyObject* self) { return ToPythonTuple(TensorOf(self).type()->shape()); }
nb::object ElementType(PyObject* self) { return ToPython(TensorOf(self).dtype()); }
nb::object Rank(PyObject* self) { return nb::int_(TensorOf(self).rank()); }
nb::object Size(PyObject* self) { return nb::int_(TensorOf(self).size()); }
nb::object TypeOf(PyObject* self) { return ToPython(TensorOf(self).type()); }

nb::object MakeTensor(nb::handle value, nb::handle dtype) {
  std::optional<DType> wanted;
  if (!dtype.is_none()) wanted = ToDType(dtype, {"Tensor", "dtype"});
  Tensor tensor = ToConstantData(value, wanted, {"Tensor", "value"});
  if (!tensor.is_exclusive()) tensor = ValueOrRaise(tensor.Copy());
  return ToPython(std::move(tensor), Access::kWritable);
}

nb::object Repr(PyObject* self) {
  const Tensor& tensor = TensorOf(self);
  const bool is_short = tensor.size() > 0 && tensor.size() <= kMaxShownElements;
  if (!is_short) return ToStr(absl::StrCat("<Tensor ", ToString(tensor.type().get()), ">"));
  return nb::str("Tensor({}, {!r})").format(ToLiteral(tensor), ToPython(tensor.dtype()));
}

nb::object Item(nb::handle self) {
  const Tensor& tensor = Self(self);
  if (tensor.size() != 1) {
    Raise(ValueError("a tensor of type ", ToString(tensor.type().get()), " is not one number"));
  }
  return ToLiteral(ValueOrRaise(tensor.View(TensorType::Scalar(tensor.dtype()))));
}

Py_ssize_t Length(PyObject* self) {
  if (TensorOf(self).rank() == 0) Raise(WrongKindError("a scalar has no length"));
  return TensorOf(self).dim(0);
}

int IsTrue(PyObject* self) { return PyObject_IsTrue(Item(self).ptr()); }
nb::object AsInt(PyObject* self) { return Own(PyNumber_Long(Item(self).ptr())); }
nb::object AsFloat(PyObject* self) { return Own(PyNumber_Float(Item(self).ptr())); }

nb::object ToNumPy(nb::handle self) {
  return nb::module_::import_("opforge._arrays").attr("to_numpy")(self);
}

}  // namespace

const char* BufferFormatOf(DType dtype) {
  static constexpr const char* kFormats[kNumDTypes] = {"?", "b", "h", "i",     "l", "B", "H",
                                                       "I", "L", "e", nullptr, "f", "d"};
  if (KindOf(dtype) == DTypeKind::kComplex) return dtype == DType::kComplex64 ? "Zf" : "Zd";
  return kFormats[static_cast<int>(dtype)];
}

const Tensor* IfTensor(nb::handle value) {
  const Exported* exported = Box<Exported>::If(value, tensor_class);
  return exported != nullptr ? &exported->tensor : nullptr;
}

nb::object ToPython(Tensor tensor, Access access) {
  return Box<Exported>::New(tensor_class, {std::move(tensor), access});
}

void BindTensor(nb::module_& module) {
  Class builder({.name = "opforge.Tensor",
                 .doc =
                     "Dense elements in CPU memory, as `evaluate` returns them.\n\n"
                     "numpy.asarray and any library's from_dlpack share them without a copy. The "
                     "constructor\ncopies, and reads its arguments as `const` does.",
                 .layout = Layout::Of<Exported>(),
                 .constructor = ConstructorOf<MakeTensor>("Tensor", {"value", "dtype"}, 1),
                 .slots = {SlotOf<GetBuffer>(Py_bf_getbuffer),
                           {Py_bf_releasebuffer, reinterpret_cast<void*>(ReleaseBuffer)},
                           SlotOf<Repr>(Py_tp_repr),
                           SlotOf<Length>(Py_sq_length),
                           SlotOf<IsTrue>(Py_nb_bool),
                           SlotOf<AsInt>(Py_nb_int),
                           SlotOf<AsFloat>(Py_nb_float)}});
  for (const char* name : {"__getitem__", "__iter__", "__eq__", "__ne__", "__array__"}) {
    builder.Method(
        name,
        [name](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
          return ToNumPy(self).attr(name)(*args, **kwargs);
        },
        "As on a NumPy array.");
  }
  tensor_class =
      builder.Property<Shape>("shape", "The extent of each dimension.")
          .Property<ElementType>("dtype", "The type of the elements.")
          .Property<Rank>("ndim", "The number of dimensions.")
          .Property<Size>("size", "The number of elements.")
          .Property<TypeOf>("type", "The shape and the dtype, as a TensorType.")
          .Set("__hash__", nb::none())
          .Method(
              "tolist", [](nb::handle self) { return ToLiteral(Self(self)); },
              "The elements as nested lists, or as a number for a scalar.")
          .Method("item", Item, "The only element, as a number.")
          .Method("numpy", ToNumPy,
                  "A NumPy array over the same memory. The narrow dtypes come from ml_dtypes.\n"
                  "Strings are copied, as objects.")
          .Method("__dlpack__", Export, nb::kw_only(), Any("stream") = nb::none(),
                  Any("max_version") = nb::none(), Any("dl_device") = nb::none(),
                  Any("copy") = nb::none())
          .Method("__dlpack_device__", [](nb::handle /*self*/) { return CpuDevice(); })
          .Method("__copy__", [](nb::handle self) { return MakeTensor(self, nb::none()); })
          .Method("__deepcopy__",
                  [](nb::handle self, nb::handle /*memo*/) { return MakeTensor(self, nb::none()); })
          .Method("__reduce__",
                  [](nb::handle self) {
                    return nb::make_tuple(self.type(), nb::make_tuple(ToNumPy(self)));
                  })
          .Finish(module);
}

}  // namespace opforge::python
