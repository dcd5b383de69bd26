#include "python/src/builder.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "opforge/core/borrowed.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"
#include "python/src/fields.h"
#include "python/src/operands.h"

namespace opforge::python {
namespace {

struct Builder {
  vectorcallfunc call;
  Expr op;
  const OpDescriptor* schema;
  // The inputs, and then the fields that the op uses.
  Parameters parameters;
  std::vector<uint32_t> fields;
};

PyTypeObject* builder_class;

nb::object Build(PyObject* self, PyObject* const* args, size_t nargsf, PyObject* kwnames) {
  const Builder& builder = Box<Builder>::Of(self);
  const OpDescriptor& schema = *builder.schema;
  Borrowed<ExprNode> borrowed(schema.inputs.size());
  const absl::Span<const Expr> inputs = borrowed.refs();
  // What is not an expression yet waits for the fields, as it may take its dtype from one.
  absl::InlinedVector<PyObject*, 4> others;
  std::optional<AttrsBuilder> fields;
  builder.parameters.Match(args, nargsf, kwnames, [&](size_t index, PyObject* value) {
    if (index < inputs.size()) {
      if (const Expr* expr = IfExpr(value)) {
        borrowed.Set(index, *expr);
      } else {
        others.resize(inputs.size());
        others[index] = value;
      }
      return;
    }
    const Place place = builder.parameters.place(index);
    if (!fields) fields.emplace(*schema.attrs_type);
    const uint32_t field = builder.fields[index - inputs.size()];
    WriteField(*schema.attrs_type->fields[field].type, value, fields->Mutable(field), place);
  });
  for (size_t i = 0; i < inputs.size(); ++i) {
    const bool given = inputs[i] || (!others.empty() && others[i] != nullptr);
    if (!given && !schema.inputs[i].optional) builder.parameters.RaiseMissing(i);
  }

  Attrs attrs;
  if (fields) {
    if (schema.more != nullptr) fields->Reset(schema.more->unused);
    absl::StatusOr<Attrs> finished = std::move(*fields).Finish();
    if (!finished.ok()) Raise(Annotate(finished.status(), absl::StrCat(schema.name, ": ")));
    attrs = *std::move(finished);
  }
  if (others.empty()) {
    return ToPython(ValueOrRaise(Call::Make(builder.op, inputs, std::move(attrs))));
  }
  absl::InlinedVector<Expr, 4> all(inputs.begin(), inputs.end());
  ToOperands(schema, others.data(), attrs, absl::MakeSpan(all));
  return ToPython(ValueOrRaise(Call::Make(builder.op, all, std::move(attrs))));
}

nb::object MakeBuilder(const Op& op, const OpDescriptor& schema) {
  Builder builder = {Slot<Build>::Call, Expr(&op), &schema, Parameters(op.name()), {}};
  for (const Input& input : schema.inputs) builder.parameters.Add(input.name);
  for (uint32_t i = 0; schema.attrs_type != nullptr && i < schema.attrs_type->fields.size(); ++i) {
    if (std::ranges::count(op.unused_fields(), i) > 0) continue;
    builder.parameters.Add(schema.attrs_type->fields[i].name,
                           schema.attrs_type->former_names_of(i));
    builder.fields.push_back(i);
  }
  return Box<Builder>::New(builder_class, std::move(builder));
}

nb::object OpOf(PyObject* self) { return ToPython(Box<Builder>::Of(self).op); }

nb::object Help(const char* function, PyObject* self) {
  return nb::module_::import_("opforge._help").attr(function)(OpOf(self));
}

nb::object Name(PyObject* self) { return Help("builder_name", self); }
nb::object Doc(PyObject* self) { return Help("builder_doc", self); }
nb::object Signature(PyObject* self) { return Help("builder_signature", self); }

nb::object Repr(PyObject* self) {
  return ToStr(absl::StrCat("<builder of ", Box<Builder>::Of(self).schema->name, ">"));
}

// With `__get__`, help() and editors take it for a function. It never binds an instance.
PyObject* Unbound(PyObject* self, PyObject* /*instance*/, PyObject* /*owner*/) {
  return Py_NewRef(self);
}

}  // namespace

nb::object BuilderOf(const Op& op) {
  static auto& builders = *new absl::flat_hash_map<const Op*, PyObject*>();
  const OpDescriptor* schema = op.info().descriptor;
  if (schema == nullptr) return nb::none();
  if (!builders.contains(&op)) {
    // Making one runs Python code, so another thread may get there first.
    nb::object builder = MakeBuilder(op, *schema);
    if (builders.emplace(&op, builder.ptr()).second) builder.inc_ref();
  }
  return nb::borrow(builders.at(&op));
}

void BindBuilder(nb::module_& module) {
  builder_class =
      Class({.name = "opforge.Builder",
             .doc = "",
             .layout = Layout::Of<Builder>(),
             .slots = CallableSlots(
                 {SlotOf<Repr>(Py_tp_repr), {Py_tp_descr_get, reinterpret_cast<void*>(Unbound)}}),
             .flags = Py_TPFLAGS_HAVE_VECTORCALL})
          .Property<OpOf>("op", "The op that it calls.")
          .Property<Name>("__name__", nullptr)
          .Property<Name>("__qualname__", nullptr)
          .Property<Doc>("__doc__", nullptr)
          .Property<Signature>("__signature__", nullptr)
          .Method("__reduce__",
                  [](nb::handle self) {
                    return nb::make_tuple(nb::builtins()["getattr"],
                                          nb::make_tuple(self.attr("op"), "builder"));
                  })
          .Finish(module);
}

}  // namespace opforge::python
