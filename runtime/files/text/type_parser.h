// Parses types, and keeps track of type variables.

#ifndef OPFORGE_FILES_TEXT_TYPE_PARSER_H_
#define OPFORGE_FILES_TEXT_TYPE_PARSER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/type.h"
#include "opforge/files/text/metadata.h"
#include "opforge/files/text/names.h"
#include "opforge/files/text/scanner.h"

namespace opforge::files {

class TypeParser {
 public:
  TypeParser(Scanner& scanner, Metadata& metadata) : scanner_(scanner), metadata_(metadata) {}

  // Null for a type that TVM had not worked out, wholly or in part.
  absl::StatusOr<Type> Parse();

  // The type of a tensor in the "/* ty=... */" that follows the last token. Null if there is none
  // that can be read. The scanner stays where it is.
  Type PeekComment();

  // Parses "[A, B]" if that comes next, and binds them in scopes().
  absl::StatusOr<std::vector<Ref<TypeVar>>> ParseParams();
  Scopes<TypeVar>& scopes() { return scopes_; }

 private:
  absl::StatusOr<Type> ParseAny();
  absl::StatusOr<Type> ParseTuple();
  absl::StatusOr<Type> ParseReference();
  absl::StatusOr<Type> ParseTensor();
  absl::StatusOr<Type> ParseContainer(TypeKind kind);
  absl::StatusOr<Type> ParseFunction();
  absl::StatusOr<Type> ParseVariable();
  absl::StatusOr<std::vector<Type>> ParseList();
  absl::StatusOr<Dim> ParseDim();
  absl::StatusOr<Name> TakeName();

  Scanner& scanner_;
  Metadata& metadata_;
  Scopes<TypeVar> scopes_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_TYPE_PARSER_H_
