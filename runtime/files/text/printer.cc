#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "opforge/files/support/writing.h"
#include "opforge/files/text.h"
#include "opforge/files/text/expr_printer.h"
#include "opforge/files/text/metadata.h"
#include "opforge/files/text/program.h"
#include "opforge/files/text/syntax.h"

namespace opforge {
namespace files {
namespace {

// Without this line every set is at version 1, so it is only needed for others.
void PrintSets(const Module::SetVersions& versions, bool always, ValuePrinter& values,
               std::string& out) {
  Value::Map entries;
  bool is_needed = false;
  for (const auto& [name, version] : versions) {
    entries[name] = version;
    is_needed |= always || version != 1;
  }
  if (!is_needed) return;
  out += "\n#[sets = {";
  values.PrintEntries(entries);
  out += "}]";
}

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

absl::StatusOr<std::string> WriteText(const Object& given, const TextOptions& options,
                                      const WeightSink& sink) {
  OPFORGE_ASSIGN_OR_RETURN(const Versioned file,
                           options.defaults ? Versioned::Settled(given) : Versioned::AsItIs(given));
  const Object& object = file.object;
  std::string out = absl::StrCat("#[version = \"", kTextVersion, "\"]");
  TypePrinter types(out);
  ValuePrinter values(options.defaults, out);
  ExprPrinter exprs(file, options.types, types, values, out);
  PrintSets(file.versions, options.defaults, values, out);
  const size_t header_size = out.size();

  if (const auto* module = std::get_if<Module>(&object)) {
    PrintModule(*module, exprs, values, out);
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
  if (out.size() >= kMaxTextBytes - kMetadataFollows.size() - 2) {
    return ValueError("this would take 2 GiB or more as text, and could not be read back");
  }
  if (options.metadata && !values.tensors().empty()) {
    out.insert(header_size, absl::StrCat("\n", kMetadataFollows));
    out += '\n';
    OPFORGE_RETURN_IF_ERROR(AppendMetadata(values.tensors(), sink, out));
  }
  return out;
}

}  // namespace files

absl::StatusOr<std::string> ToText(const Object& object, const TextOptions& options) {
  return files::WriteText(object, options, {});
}

}  // namespace opforge
