#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "opforge/files/support/writing.h"
#include "opforge/files/text.h"
#include "opforge/files/text/expr_printer.h"
#include "opforge/files/text/metadata.h"
#include "opforge/files/text/syntax.h"

namespace opforge {
namespace files {
namespace {

void PrintModule(const Module& module, ExprPrinter& exprs, ValuePrinter& values, std::string& out) {
  // The attributes also tell an empty module from a text that was cut off after its first line.
  const bool has_attributes = module.attrs() || module.functions().empty();
  const bool has_parts = module.functions().size() + (has_attributes ? 1 : 0) > 1;
  if (has_parts) absl::StrAppend(&out, "\n", kBeginModule);
  if (has_attributes) {
    out += "\nattributes {";
    values.PrintEntries(DictOf(module.attrs()));
    out += '}';
  }
  size_t position = 0;
  for (const auto& [name, function] : module.functions()) {
    if (position > 0 || has_attributes) out += '\n';
    exprs.PrintDefinition(name, position++);
  }
  if (has_parts) absl::StrAppend(&out, "\n", kEndModule);
}

}  // namespace
}  // namespace files

absl::StatusOr<std::string> ToText(const Object& object, const TextOptions& options) {
  OPFORGE_RETURN_IF_ERROR(files::CheckNotNull(object));
  std::string out = absl::StrCat("#[version = \"", files::kTextVersion, "\"]");
  const std::vector<Expr> roots = files::RootsOf(object);
  files::TypePrinter types(out);
  files::ValuePrinter values(out);
  files::ExprPrinter exprs(roots, options.types, types, values, out);

  if (const auto* module = std::get_if<Module>(&object)) {
    files::PrintModule(*module, exprs, values, out);
  } else if (const auto* attrs = std::get_if<Attrs>(&object)) {
    out += '\n';
    values.PrintAttrs(*attrs);
  } else if (const auto* type = std::get_if<Type>(&object)) {
    out += "\ntype = ";
    types.Print(**type);
  } else {
    exprs.PrintRoot(0);
  }
  out += '\n';

  if (types.met_constraints()) {
    return absl::UnimplementedError("the type of an op cannot be written as text; use JSON");
  }
  if (options.metadata && !values.tensors().tensors().empty()) {
    out += '\n';
    files::AppendMetadata(values.tensors(), out);
  }
  return out;
}

}  // namespace opforge
