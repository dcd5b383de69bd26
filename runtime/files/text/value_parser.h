// Parses attrs, attributes and the values that they hold.

#ifndef OPFORGE_FILES_TEXT_VALUE_PARSER_H_
#define OPFORGE_FILES_TEXT_VALUE_PARSER_H_

#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/core/value.h"
#include "opforge/files/text/metadata.h"
#include "opforge/files/text/scanner.h"
#include "opforge/ir/op.h"

namespace opforge::files {

class ValueParser {
 public:
  ValueParser(Scanner& scanner, Metadata& metadata) : scanner_(scanner), metadata_(metadata) {}

  absl::StatusOr<Value> Parse();

  // Whether the attrs of a call come next, rather than one more argument.
  bool AtCallAttrs();
  // Parses them, and the parenthesis that ends the call.
  absl::StatusOr<Attrs> ParseCallAttrs(const ExprNode& callee);

  // The same for a call that a dialect makes. There may be no attrs before the parenthesis.
  absl::Status ParseSpeltAttrs(TextDialect::SpeltCall& call);

  // Parses `key=value` entries and then `close`, and gives a DictAttrs.
  absl::StatusOr<Attrs> ParseAttributes(char close);

  // Gives `span` the label that comes next, if one does.
  absl::Status ParseLabel(Ref<Span>& span);

 private:
  absl::StatusOr<Value> ParseAny();
  absl::StatusOr<Value> ParseWord();
  absl::StatusOr<Value> ParseTagged(std::string_view tag);
  absl::StatusOr<Value::Map> ParseEntries(char close);
  absl::StatusOr<Attrs> ParseStoredAttrs(const Op& op);
  // `op` is null for attrs outside a call.
  absl::StatusOr<Attrs> ParseFields(const AttrsType& type, const Op* op);

  Scanner& scanner_;
  Metadata& metadata_;
  // A struct takes far more of the stack than another value does.
  int struct_depth_ = 0;
  // While set, references to the metadata give None.
  bool skipping_ = false;
  // Networks repeat a few attrs many times. Each spelling is parsed once, and its attrs shared.
  absl::flat_hash_map<std::pair<const Op*, std::string_view>, Attrs> known_attrs_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_VALUE_PARSER_H_
