// JSON, text, Relay's files and paths.

#include "opforge/files/files.h"

#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "opforge/files/json.h"
#include "opforge/files/relay.h"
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
  absl::StatusOr<Object> object = WithoutGil(read);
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

nb::str WriteText(nb::handle value, nb::handle types, nb::handle metadata) {
  const Object object = ToObject(value, "to_text");
  const TextOptions options{.types = ToBool(types, {"to_text", "types"}),
                            .metadata = ToBool(metadata, {"to_text", "metadata"})};
  return ToStr(ValueOrRaise(WithoutGil([&] { return opforge::ToText(object, options); })));
}

nb::object ReadText(nb::handle text, nb::handle name) {
  const Contents contents(text, {"parse", "text"});
  const std::string_view source = python::ToText(name, {"parse", "name"});
  return ReadObject([&] { return Parse(contents.view(), source); });
}

void SaveTo(nb::handle value, nb::handle path) {
  const Object object = ToObject(value, "save");
  const std::filesystem::path file = ToPath(path, "save");
  RaiseIfFileError(WithoutGil([&] { return Save(object, file); }), path);
}

nb::object LoadFrom(nb::handle path) {
  const std::filesystem::path file = ToPath(path, "load");
  return ReadObject([&] { return Load(file); }, path);
}

nb::object LoadGiven(nb::handle data, nb::handle name) {
  const Contents contents(data, {"load_contents", "data"});
  const std::string_view source = python::ToText(name, {"load_contents", "name"});
  return ReadObject([&] { return LoadContents(contents.view(), source); });
}

void WriteTo(nb::handle path, nb::handle data) {
  const std::filesystem::path file = ToPath(path, "write_file");
  const Contents contents(data, {"write_file", "data"});
  RaiseIfFileError(WithoutGil([&] { return WriteFile(file, contents.view()); }), path);
}

std::string ReadPath(nb::handle path, const char* owner) {
  const std::filesystem::path file = ToPath(path, owner);
  absl::StatusOr<std::string> contents = WithoutGil([&] { return ReadFile(file); });
  RaiseIfFileError(contents.status(), path);
  return *std::move(contents);
}

nb::object ReadRelayJson(nb::handle source, nb::handle entry) {
  std::optional<std::string_view> name;
  if (!entry.is_none()) name = python::ToText(entry, {"load_json", "entry"});
  const auto read = [&](std::string_view json) {
    return ReadObject([&] { return FromRelayJson(json, name); });
  };
  if (nb::hasattr(source, "__fspath__")) return read(ReadPath(source, "load_json"));
  return read(Contents(source, {"load_json", "source"}).view());
}

nb::dict ReadRelayParams(nb::handle source) {
  const auto read = [](std::string_view bytes) {
    return ValueOrRaise(WithoutGil([&] { return FromRelayParams(bytes); }));
  };
  RelayParams params = IsPath(source) ? read(ReadPath(source, "load_params"))
                                      : read(Contents(source, {"load_params", "source"}).view());
  nb::dict result;
  for (auto& [name, tensor] : params) {
    result[ToStr(name)] = ToPython(std::move(tensor), Access::kWritable);
  }
  return result;
}

}  // namespace

void BindFiles(nb::module_& module) {
  module.def("to_json", WriteJson, Any("value"),
             "A module, an expression, a type or attrs as JSON, the format for keeping them.");
  module.def("from_json", ReadJson, Any("text"), "Reads what `to_json` wrote, and checks it.");
  module.def("to_text", WriteText, Any("value"), nb::kw_only(), Any("types") = true,
             Any("metadata") = true,
             "A module, an expression, a type or attrs in Relay's text format.\n\n"
             "`types` puts each known type in a comment. Without `metadata`, which holds the "
             "elements of constants, the text is only for reading.");
  module.def("parse", ReadText, Any("text"), Any("name") = "<text>",
             "Reads what `to_text` or TVM's `astext()` wrote. Errors call the text `name`.");
  module.def("save", SaveTo, Any("value"), Any("path"),
             "Writes a file atomically: JSON if its name ends in .json, and text otherwise.");
  module.def("load", LoadFrom, Any("path"),
             "Reads a file of opforge's JSON, Relay's JSON or text, whatever its name.");
  module.def("load_contents", LoadGiven, Any("data"), Any("name"));
  module.def("write_file", WriteTo, Any("path"), Any("data"));
  module.def("load_relay_json", ReadRelayJson, Any("source"), Any("entry"));
  module.def("load_relay_params", ReadRelayParams, Any("source"));
}

}  // namespace opforge::python
