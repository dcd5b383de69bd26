// Prints attrs, attributes and the values that they hold, and collects the tensors among them.

#ifndef OPFORGE_FILES_TEXT_VALUE_PRINTER_H_
#define OPFORGE_FILES_TEXT_VALUE_PRINTER_H_

#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "opforge/core/value.h"
#include "opforge/files/support/tensors.h"
#include "opforge/ir/op.h"

namespace opforge::files {

inline const Label* LabelOf(const ExprNode& node) {
  return node.span() ? node.span()->label.get() : nullptr;
}

class ValuePrinter {
 public:
  ValuePrinter(bool with_defaults, std::string& out) : with_defaults_(with_defaults), out_(out) {}

  // "npu.attrs.TakeAttrs(axis=1)".
  void PrintAttrs(const Attrs& attrs);

  // The fields that the op uses. `follows` asks for a comma before them.
  void PrintCallAttrs(const Op& op, const Attrs& attrs, bool follows);

  // "key=value, ...".
  void PrintEntries(const Value::Map& map);

  // " #{name=...}", if the node has a label.
  void PrintLabel(const ExprNode& node);

  // "meta[Constant][0]".
  void PrintReference(const Tensor& tensor);
  const TensorTable& tensors() const { return tensors_; }

 private:
  // Each field starts with ", ".
  void PrintFields(const Attrs& attrs, std::span<const uint32_t> unused);
  // Within a field the type says what a string stands for, so a dtype or a dim needs no tag.
  void Print(const Value& value, bool in_field);
  void PrintTagged(std::string_view tag, std::string_view text, bool in_field);

  const bool with_defaults_;
  std::string& out_;
  TensorTable tensors_;
  absl::flat_hash_map<std::pair<const Op*, Attrs>, std::string> known_attrs_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_VALUE_PRINTER_H_
