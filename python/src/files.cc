// JSON, text, the formats of op sets, and pickles.

#include "opforge/files/files.h"

#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "opforge/files/input_file.h"
#include "opforge/files/json.h"
#include "opforge/files/text.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/gil.h"

namespace opforge::python {
namespace {

Object ToObject(nb::handle value, const char* owner) {
  if (const Expr* expr = IfExpr(value)) return *expr;
  if (const Module* module = IfModule(value)) return *module;
  if (const Attrs* attrs = IfAttrs(value)) return *attrs;
  if (const Type* type = IfType(value)) return *type;
  RefuseKind({owner, "value"}, "a Module, an expression, a type or attrs", value);
}

// The bytes of a str or a buffer, which stay as they are while other threads run.
class Contents {
 public:
  Contents(nb::handle value, const Place& place) {
    if (PyUnicode_Check(value.ptr())) {
      view_ = python::ToText(value, place);
      return;
    }
    if (PyObject_CheckBuffer(value.ptr()) == 0) RefuseKind(place, "a str or bytes", value);
    bytes_ = Own(PyBytes_FromObject(value.ptr()));
    view_ = {PyBytes_AS_STRING(bytes_.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(bytes_.ptr()))};
  }

  std::string_view view() const { return view_; }

 private:
  nb::object bytes_;
  std::string_view view_;
};

bool IsPath(nb::handle value) {
  return PyUnicode_Check(value.ptr()) || nb::hasattr(value, "__fspath__");
}

std::filesystem::path ToPath(nb::handle value, const char* owner) {
  const Place place{owner, "path"};
  if (!IsPath(value) && !PyBytes_Check(value.ptr())) RefuseKind(place, "a path", value);
  const nb::object encoded = nb::module_::import_("os").attr("fsencode")(value);
  return Contents(encoded, place).view();
}

// An error of the operating system is raised with its number and its path, as `open` would.
void RaiseIfFileError(const absl::Status& status, nb::handle path) {
  const std::optional<int> number = ErrnoOf(status);
  if (!number) return RaiseIfError(status);
  const nb::object error_class = nb::module_::import_("opforge.errors")
                                     .attr(*number == ENOENT ? "MissingFileError" : kFileError);
  const nb::object name = Own(PyOS_FSPath(path.ptr()));
  PyErr_SetObject(error_class.ptr(), error_class(*number, std::strerror(*number), name).ptr());
  nb::raise_python_error();
}

template <typename Read>
nb::object ReadObject(const Read& read, nb::handle path = nb::none()) {
  absl::StatusOr<Object> object = Interruptibly([&] { return WithoutGil(read); });
  RaiseIfFileError(object.status(), path);
  return std::visit([](auto& held) { return ToPython(std::move(held)); }, *object);
}

nb::str WriteJson(nb::handle value) {
  const Object object = ToObject(value, "to_json");
  return ToStr(ValueOrRaise(WithoutGil([&] { return ToJson(object); })));
}

nb::object ReadJson(nb::handle text) {
  const Contents json(text, {"from_json", "text"});
  return ReadObject([&] { return FromJson(json.view()); });
}

nb::str WriteText(nb::handle value, nb::handle types, nb::handle metadata, nb::handle defaults) {
  const Object object = ToObject(value, "to_text");
  const TextOptions options{.types = ToBool(types, {"to_text", "types"}),
                            .metadata = ToBool(metadata, {"to_text", "metadata"}),
                            .defaults = ToBool(defaults, {"to_text", "defaults"})};
  return ToStr(ValueOrRaise(WithoutGil([&] { return opforge::ToText(object, options); })));
}

nb::object ReadText(nb::handle text, nb::handle name) {
  const Contents contents(text, {"parse", "text"});
  const std::string_view source = python::ToText(name, {"parse", "name"});
  return ReadObject([&] { return Parse(contents.view(), source); });
}

template <typename Options>
Options ToOptions(nb::handle format, nb::handle extra, const char* owner) {
  Options options;
  if (!format.is_none()) options.format = python::ToText(format, {owner, "format"});
  const Attrs entries = ToDictAttrs(extra, {owner, "options"});
  options.extra = DictOf(entries);
  return options;
}

void SaveTo(nb::handle value, nb::handle path, nb::handle format, nb::handle extra) {
  const Object object = ToObject(value, "save");
  const std::filesystem::path file = ToPath(path, "save");
  const auto options = ToOptions<SaveOptions>(format, extra, "save");
  const auto save = [&] { return Save(object, file, options); };
  RaiseIfFileError(Interruptibly([&] { return WithoutGil(save); }), path);
}

nb::object LoadFrom(nb::handle path, nb::handle mmap, nb::handle format, nb::handle extra) {
  const std::filesystem::path file = ToPath(path, "load");
  auto options = ToOptions<LoadOptions>(format, extra, "load");
  options.mmap = ToBool(mmap, {"load", "mmap"});
  return ReadObject([&] { return Load(file, options); }, path);
}

nb::object LoadGiven(nb::handle data, nb::handle name, nb::handle format, nb::handle extra) {
  const Contents contents(data, {"load", "source"});
  const std::string_view source = python::ToText(name, {"load", "name"});
  const auto options = ToOptions<LoadOptions>(format, extra, "load");
  return ReadObject([&] { return LoadContents(contents.view(), source, options); });
}

void WriteTo(nb::handle path, nb::handle data) {
  const std::filesystem::path file = ToPath(path, "write_file");
  const Contents contents(data, {"write_file", "data"});
  RaiseIfFileError(WithoutGil([&] { return WriteFile(file, contents.view()); }), path);
}

nb::dict LoadTensors(nb::handle source, nb::handle format_name) {
  const FileFormat* format =
      ValueOrRaise(GetFileFormat(python::ToText(format_name, {"load_tensors", "format"})));
  if (format->read_tensors == nullptr) {
    RaiseIfError(ValueError("the format ", format->name, " is not one of weights"));
  }
  const auto read = [&](std::string_view bytes) {
    return ValueOrRaise(WithoutGil([&] { return format->read_tensors(bytes); }));
  };
  NamedTensors tensors;
  if (IsPath(source)) {
    const std::filesystem::path file = ToPath(source, "load_tensors");
    const absl::StatusOr<Tensor> contents = WithoutGil([&] { return ContentsOf(file); });
    RaiseIfFileError(contents.status(), source);
    tensors = read(contents->bytes());
  } else {
    tensors = read(Contents(source, {"load_tensors", "source"}).view());
  }
  nb::dict result;
  for (auto& [name, tensor] : tensors) {
    result[ToStr(name)] = ToPython(std::move(tensor), Access::kWritable);
  }
  return result;
}

// Pickle stores each Python object once, and a variable is one object wherever it is used.
nb::tuple WriteJsonParts(nb::handle value) {
  const Object object = ToObject(value, "pickle");
  const JsonParts parts = ValueOrRaise(WithoutGil([&] { return ToJsonParts(object); }));
  const auto tensor = [&](size_t i) {
    const std::string_view bytes = parts.tensors[i].bytes();
    return nb::make_tuple(ToPython(Type(parts.tensors[i].type())),
                          nb::bytes(bytes.data(), bytes.size()));
  };
  return nb::make_tuple(
      ToStr(parts.json),
      TupleOf(parts.vars.size(), [&](size_t i) { return ToPython(Expr(parts.vars[i])); }),
      TupleOf(parts.type_vars.size(), [&](size_t i) { return ToPython(Type(parts.type_vars[i])); }),
      TupleOf(parts.tensors.size(), tensor));
}

nb::object ReadJsonParts(nb::handle text, nb::handle vars, nb::handle type_vars,
                         nb::handle tensors) {
  const Place place{"pickle", "parts"};
  const auto tensor = [](nb::handle pair, const Place& at) {
    const nb::tuple items = ToItems(pair, at);
    const Type* type = items.size() == 2 ? IfType(items[0]) : nullptr;
    const TensorType* tensor_type = type != nullptr ? (*type)->As<TensorType>() : nullptr;
    if (tensor_type == nullptr) RefuseKind(at, "a tensor's type and its bytes", pair);
    return ValueOrRaise(
        Tensor::FromBytes(Ref<TensorType>(tensor_type), Contents(items[1], at).view()));
  };
  const JsonParts parts{std::string(python::ToText(text, place)),
                        ToVector(vars, place, ToNode<Var>), ToVector(type_vars, place, ToTypeVar),
                        ToVector(tensors, place, tensor)};
  return ReadObject([&] { return FromJsonParts(parts); });
}

}  // namespace

void BindFiles(nb::module_& module) {
  module.def("to_json", WriteJson, Any("value"),
             "A module, an expression, a type or attrs as JSON, the format for keeping them.");
  module.def("from_json", ReadJson, Any("text"), "Reads what `to_json` wrote, and checks it.");
  module.def("to_text", WriteText, Any("value"), nb::kw_only(), Any("types") = true,
             Any("metadata") = true, Any("defaults") = false,
             "A module, an expression, a type or attrs in the text format.\n\n"
             "`types` puts each known type in a comment. Without `metadata`, which holds the "
             "elements of constants, the text can be checked but not run. `defaults` writes the "
             "fields that are at their default too, as `save` does.");
  module.def("parse", ReadText, Any("text"), Any("name") = "<text>",
             "Reads what `to_text` or TVM's `astext()` wrote. Errors call the text `name`.");
  module.def("save", SaveTo, Any("value"), Any("path"), nb::kw_only(), Any("format") = nb::none(),
             Any("options") = nb::none(),
             "Writes a file atomically, with its large tensors in a weight file beside it.\n\n"
             "Unless `format` is given, the name decides: JSON for .json, an op set's format for "
             "its ending, and text for any other. `options` are for an op set's format.");
  module.def("load", LoadFrom, Any("path"), nb::kw_only(), Any("mmap") = true,
             Any("format") = nb::none(), Any("options") = nb::none(),
             "Reads a file of JSON, text or an op set's format, whatever its name.\n\n"
             "A weight file beside it is mapped into memory or, without `mmap`, copied. `options` "
             "are for an op set's format.");
  module.def("load_contents", LoadGiven, Any("data"), Any("name"), nb::kw_only(),
             Any("format") = nb::none(), Any("options") = nb::none());
  module.def("load_tensors", LoadTensors, Any("source"), Any("format"));
  module.def("write_file", WriteTo, Any("path"), Any("data"));
  module.def("to_json_parts", WriteJsonParts, Any("value"));
  module.def("from_json_parts", ReadJsonParts, Any("text"), Any("vars"), Any("type_vars"),
             Any("tensors"));
}

}  // namespace opforge::python
