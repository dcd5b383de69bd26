// Parses expressions. It recurses on brackets and blocks, but not along lets or chains of calls.

#ifndef OPFORGE_FILES_TEXT_EXPR_PARSER_H_
#define OPFORGE_FILES_TEXT_EXPR_PARSER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/files/text/metadata.h"
#include "opforge/files/text/names.h"
#include "opforge/files/text/scanner.h"
#include "opforge/files/text/type_parser.h"
#include "opforge/files/text/value_parser.h"
#include "opforge/ir/expr.h"

namespace opforge::files {

class ExprParser {
 public:
  ExprParser(Scanner& scanner, Metadata& metadata)
      : scanner_(scanner),
        metadata_(metadata),
        types_(scanner, metadata),
        values_(scanner, metadata) {}

  // Statements, and then the expression that is their result.
  absl::StatusOr<Expr> ParseBlock();
  // The same, between braces.
  absl::StatusOr<Expr> ParseBraces();

  // All that follows `fn` or `def @name`.
  absl::StatusOr<Ref<Function>> ParseFunction(Ref<Span> span);

  TypeParser& types() { return types_; }
  ValueParser& values() { return values_; }

 private:
  struct Binder {
    std::string_view label;
    Ref<Var> var;
  };
  struct Binding {
    Ref<Var> var;
    Expr value;
    Ref<Span> span;
  };

  absl::StatusOr<Binder> ParseBinder();
  absl::StatusOr<Binding> ParseLet();
  absl::Status ParseFreeVar();
  // Parses `%0 = ...;` and returns true, if that comes next.
  absl::StatusOr<bool> ParseNumbered();

  absl::StatusOr<Expr> ParseExpr();
  absl::StatusOr<Expr> ParseSuffixed();
  absl::StatusOr<Expr> ParseCall(const Expr& callee, Ref<Span> span);
  absl::StatusOr<Expr> ParsePrimary();
  absl::StatusOr<Expr> ParseWord();
  absl::StatusOr<Expr> ParseParentheses();
  absl::StatusOr<Expr> ParseIf();
  absl::StatusOr<Expr> ParseLocal();
  absl::StatusOr<Expr> ParseGlobal();
  absl::StatusOr<Expr> ParseOp();
  absl::StatusOr<Expr> MakeConstant(Scanner::Place place, absl::StatusOr<Tensor> data);

  Scanner& scanner_;
  Metadata& metadata_;
  TypeParser types_;
  ValueParser values_;
  Scopes<Var> vars_;
  // `%0` only names a node, so as in Relay it has no scope.
  absl::flat_hash_map<int64_t, Expr> numbered_;
  absl::flat_hash_map<std::string, Expr> globals_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_EXPR_PARSER_H_
