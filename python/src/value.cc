// The values of op attributes and function attributes.

#include <any>
#include <variant>

#include "absl/functional/overload.h"
#include "opforge/core/limits.h"
#include "python/src/arrays.h"
#include "python/src/convert.h"
#include "python/src/gil.h"

namespace opforge::python {
namespace {

class ValueReader {
 public:
  ValueReader(const Place& root, Opaque opaque) : root_(root), opaque_(opaque) {}

  Value Read(nb::handle value, const Place& place, int depth) {
    // A list may hold itself, or the same list twice at every level.
    if (depth > kMaxValueDepth) {
      Raise(ValueError(root_.ToString(), " nests more than ", kMaxValueDepth, " levels deep"));
    }
    if (++size_ > kMaxValueSize) {
      Raise(ValueError(root_.ToString(), " holds more than ", kMaxValueSize, " values"));
    }
    PyObject* object = value.ptr();
    if (value.is_none()) return {};
    if (PyBool_Check(object)) return object == Py_True;
    if (PyLong_Check(object)) return ToInt(value, place);
    if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
    if (PyBytes_Check(object)) return Bytes{std::string(BytesOf(value))};
    if (PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object)) {
      return ToVector(value, place, [&](nb::handle item, const Place& element) {
        return Read(item, element, depth + 1);
      });
    }
    if (PyDict_Check(object) && (opaque_ == Opaque::kRefuse || HasStringKeys(value))) {
      return ReadMap(value, place, depth);
    }
    if (const std::optional<DType> dtype = IfDType(value)) return *dtype;
    if (PyUnicode_Check(object)) return std::string(ToText(value, place));
    if (const Dim* dim = IfDim(value)) return *dim;
    if (const IndexMap* map = IfIndexMap(value)) return *map;
    if (const Attrs* attrs = IfAttrs(value)) return *attrs;
    if (const nb::object plain = Unwrap(value); !plain.is(value)) {
      return Read(plain, place, depth + 1);
    }
    const Expr* expr = IfExpr(value);
    if (IsArray(value) || (expr != nullptr && (*expr)->kind() == ExprKind::kConstant)) {
      return ToConstantData(value, std::nullopt, place);
    }
    if (opaque_ == Opaque::kKeep) return Value::Of(SharedObject(value));
    RefuseKind(place, "a number, string, bytes, dtype, dim, array, attrs, list, dict or None",
               value);
  }

  Value::Map ReadMap(nb::handle value, const Place& place, int depth) {
    Value::Map map;
    for (const nb::handle entry : ToEntries(value, place)) {
      std::string key(ToText(entry[0], place.Member("key")));
      Value read = Read(nb::object(entry[1]), place.Member(key.c_str()), depth + 1);
      map.emplace(std::move(key), std::move(read));
    }
    return map;
  }

 private:
  static std::string_view BytesOf(nb::handle bytes) {
    return {PyBytes_AS_STRING(bytes.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
  }

  static bool HasStringKeys(nb::handle dict) {
    for (const auto [key, item] : nb::borrow<nb::dict>(dict)) {
      if (!PyUnicode_Check(key.ptr())) return false;
    }
    return true;
  }

  const Place& root_;
  Opaque opaque_;
  int64_t size_ = 0;
};

}  // namespace

Value ToValue(nb::handle value, const Place& place, Opaque opaque) {
  return ValueReader(place, opaque).Read(value, place, 0);
}

nb::object ValueToPython(const Value& value) {
  return std::visit(
      absl::Overload(
          [](Value::None) { return nb::none(); },
          [](bool flag) -> nb::object { return nb::bool_(flag); },
          [](int64_t number) -> nb::object { return nb::int_(number); },
          [](double number) -> nb::object { return nb::float_(number); },
          [](const std::string& text) -> nb::object { return ToStr(text); },
          [](const Bytes& bytes) -> nb::object {
            return nb::bytes(bytes.data.data(), bytes.data.size());
          },
          [](const Tensor& tensor) { return ToPython(Constant::Make(tensor)); },
          [](const Value::List& list) {
            return TupleOf(list.size(), [&](size_t i) { return ValueToPython(list[i]); });
          },
          [](const Value::Map& map) -> nb::object {
            nb::dict dict;
            for (const auto& [key, item] : map) dict[ToStr(key)] = ValueToPython(item);
            return dict;
          },
          [](const std::any& held) {
            const auto* object = std::any_cast<SharedObject>(&held);
            if (object == nullptr) {
              Raise(WrongKindError("the attribute holds a C++ object that Python cannot use"));
            }
            return nb::borrow(object->get());
          },
          [](const auto& other) { return ToPython(other); }),
      value.variant());
}

Attrs ToDictAttrs(nb::handle value, const Place& place) {
  if (value.is_none()) return {};
  DictAttrs attrs;
  attrs.dict = ValueReader(place, Opaque::kRefuse).ReadMap(value, place, 0);
  return attrs.dict.empty() ? Attrs() : ValueOrRaiseAt(place, Attrs::Freeze(std::move(attrs)));
}

nb::object DictAttrsToPython(const Attrs& attrs) {
  return ToPython(attrs ? attrs : ValueOrRaise(Attrs::Freeze(DictAttrs{})));
}

}  // namespace opforge::python
