#include "python/src/data.h"

#include <map>
#include <memory>

#include "opforge/core/limits.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

struct Donation {
  nb::object array;
};

bool IsWritable(nb::handle value) {
  Py_buffer view;
  if (PyObject_GetBuffer(value.ptr(), &view, PyBUF_WRITABLE) != 0) {
    PyErr_Clear();
    return false;
  }
  PyBuffer_Release(&view);
  return true;
}

// What keeps donated memory alive. A loop donates each round's result to the next, so the first
// round's keeper is found again, or each result would hold on to the one before.
std::shared_ptr<Tensor> KeeperOf(const Tensor& tensor) {
  static auto* const keepers = new std::map<const void*, std::weak_ptr<Tensor>>;
  std::shared_ptr<Tensor> keeper = (*keepers)[tensor.data()].lock();
  if (keeper != nullptr && keeper->byte_size() >= tensor.byte_size()) return keeper;
  std::erase_if(*keepers, [](const auto& entry) { return entry.second.expired(); });
  keeper = std::make_shared<Tensor>(tensor);
  (*keepers)[tensor.data()] = keeper;
  return keeper;
}

Tensor TakeOver(nb::handle array, const TensorType* expected, const Place& place) {
  Tensor tensor = ToTensor(array, expected, place);
  if (tensor.is_exclusive() || tensor.dtype() == DType::kString || !IsWritable(array))
    return tensor;
  return ValueOrRaise(Tensor::Adopt(
      tensor.type(), tensor.mutable_data(),
      [](void* keeper) { delete static_cast<std::shared_ptr<Tensor>*>(keeper); },
      new std::shared_ptr<Tensor>(KeeperOf(tensor))));
}

class Converter {
 public:
  explicit Converter(bool* donated) : donated_(donated) {}

  Datum Convert(nb::handle value, const TypeNode* expected, const Place& place, int depth) {
    if (depth > kMaxTypeDepth) {
      Raise(ValueError("tuples may nest at most ", kMaxTypeDepth, " levels deep"));
    }
    const TypeKind kind = expected != nullptr ? expected->kind() : TypeKind::kVar;
    if (kind == TypeKind::kOptional) {
      const Type& element = expected->As<OptionalType>()->element();
      Datum inner = value.is_none() ? Datum() : Convert(value, element.get(), place, depth + 1);
      return ValueOrRaiseAt(place, Datum::Optional(std::move(inner), element));
    }
    if (kind == TypeKind::kSequence) {
      const Type& element = expected->As<SequenceType>()->element();
      RequireList(value, "a list for ", expected, place);
      std::vector<Datum> items = ToVector(value, place, [&](nb::handle item, const Place& at) {
        return Convert(item, element.get(), at, depth + 1);
      });
      return ValueOrRaiseAt(place, Datum::Sequence(std::move(items), element));
    }
    // A type variable stands for a tuple only if it is given a Python tuple.
    if (kind == TypeKind::kTuple || (kind == TypeKind::kVar && PyTuple_Check(value.ptr()))) {
      if (value.is_none() && IsOmitted(expected)) return Datum::Omitted();
      RequireList(value, "a tuple for ", expected, place);
      const std::span<const Type> fields =
          kind == TypeKind::kTuple ? expected->As<TupleType>()->fields() : std::span<const Type>();
      return ValueOrRaise(
          Datum::Tuple(ToVector(value, place, [&](nb::handle item, const Place& at) {
            const TypeNode* field = at.index < fields.size() ? fields[at.index].get() : nullptr;
            return Convert(item, field, at, depth + 1);
          })));
    }
    return ConvertTensor(value, expected, place);
  }

 private:
  static void RequireList(nb::handle value, const char* what, const TypeNode* expected,
                          const Place& place) {
    if (PyTuple_Check(value.ptr()) || PyList_Check(value.ptr())) return;
    RefuseKind(place, absl::StrCat(what, ToString(expected)), value);
  }

  Tensor ConvertTensor(nb::handle value, const TypeNode* expected, const Place& place) {
    const TensorType* type = expected != nullptr ? expected->As<TensorType>() : nullptr;
    if (const std::optional<DType> dtype = DTypeOfTensor(expected); dtype && type == nullptr) {
      type = TensorType::Scalar(*dtype).get();
    }
    if (donated_ == nullptr || !value.type().is(nb::type<Donation>())) {
      return ToTensor(value, type, place);
    }
    *donated_ = true;
    return TakeOver(nb::inst_ptr<Donation>(value)->array, type, place);
  }

  bool* donated_;
};

}  // namespace

Datum ToDatum(nb::handle value, const TypeNode* expected, const Place& place, bool* donated) {
  return Converter(donated).Convert(value, expected, place, 0);
}

nb::object DatumToPython(const Datum& datum, Access access) {
  if (datum.is_tensor()) return ToPython(datum.tensor(), access);
  if (datum.is_function()) Raise(ValueError("a function cannot leave the program that made it"));
  const std::span<const Datum> items = datum.items();
  if (datum.is_optional()) return items.empty() ? nb::none() : DatumToPython(items[0], access);
  nb::object tuple =
      TupleOf(items.size(), [&](size_t i) { return DatumToPython(items[i], access); });
  return datum.is_tuple() ? tuple : Own(PySequence_List(tuple.ptr()));
}

size_t ParameterNames::Find(nb::handle name, const char* owner) {
  constexpr size_t kSeveral = SIZE_MAX;
  const size_t count = function_->params().size();
  if (positions_.empty()) {
    for (size_t i = 0; i < count; ++i) {
      const auto [entry, is_new] = positions_.try_emplace(function_->param(i).name(), i);
      if (!is_new) entry->second = kSeveral;
    }
  }
  const std::string_view text = ToText(name, {owner, "a name"});
  const auto found = positions_.find(text);
  if (found == positions_.end()) {
    std::vector<std::string_view> names;
    names.reserve(count);
    for (size_t i = 0; i < count; ++i) names.push_back(function_->param(i).name());
    Raise(WrongKindError(owner, ": there is no parameter '", text, "'", DidYouMean(text, names)));
  }
  if (found->second == kSeveral) {
    Raise(WrongKindError(owner, ": several parameters are named '", text, "'"));
  }
  return found->second;
}

void BindData(nb::module_& module) {
  nb::class_<Donation>(module, "Donation", nb::is_final(), "An array that `donate` has given up.")
      .def_ro("array", &Donation::array);
  module.def(
      "donate",
      [](nb::handle array) {
        if (!IsArray(array)) RefuseKind({"donate", "array"}, "an array", array);
        return Donation{nb::borrow(array)};
      },
      Any("array"),
      "Marks an argument of `evaluate` as memory that the program may overwrite.\n\n"
      "An op whose result aliases an input then works in place, and the result shares the array's\n"
      "memory. Do not use the array afterwards. One that is read-only is copied as usual.");
}

}  // namespace opforge::python
