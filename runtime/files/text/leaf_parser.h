// Parses the expressions that hold no others: variables, names, ops and constants.

#ifndef OPFORGE_FILES_TEXT_LEAF_PARSER_H_
#define OPFORGE_FILES_TEXT_LEAF_PARSER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/files/support/versions.h"
#include "opforge/files/text/metadata.h"
#include "opforge/files/text/names.h"
#include "opforge/files/text/scanner.h"
#include "opforge/files/text/type_parser.h"
#include "opforge/files/text/value_parser.h"
#include "opforge/ir/expr.h"

namespace opforge::files {

class LeafParser {
 public:
  struct Binder {
    std::string_view label;
    Ref<Var> var;
  };

  LeafParser(Scanner& scanner, Metadata& metadata, TypeParser& types, ValueParser& values)
      : scanner_(scanner), metadata_(metadata), types_(types), values_(values) {}

  absl::StatusOr<Expr> Parse();

  // The declaration of a variable, which the caller binds in vars().
  absl::StatusOr<Binder> ParseBinder();
  Scopes<Var>& vars() { return vars_; }

  // Makes `%number` stand for `node` from now on.
  void SetNumbered(int64_t number, Expr node) {
    numbered_.insert_or_assign(number, std::move(node));
  }

  OpFinder& ops() { return ops_; }
  // If the op that was just parsed is one whose calls the dialect makes, its name in the text.
  std::string_view TakeSpelling() { return std::exchange(spelling_, {}); }

 private:
  struct KnownOp {
    Ref<Op> op;
    bool is_dialects;
  };

  absl::StatusOr<KnownOp> FindOp(std::string_view spelling, std::string_view name,
                                 std::optional<int64_t> version);
  absl::StatusOr<Expr> ParseLocal();
  absl::StatusOr<Expr> ParseGlobal();
  absl::StatusOr<Expr> ParseOp();
  absl::StatusOr<Expr> ParseReference();
  absl::StatusOr<Expr> ParseMissingConstant(const MetaReference& reference);
  absl::StatusOr<Expr> MakeConstant(Scanner::Place place, absl::StatusOr<Tensor> data);

  Scanner& scanner_;
  Metadata& metadata_;
  TypeParser& types_;
  ValueParser& values_;
  Scopes<Var> vars_;
  OpFinder ops_;
  absl::flat_hash_map<std::string_view, KnownOp> known_ops_;
  std::string_view spelling_;
  // `%0` only names a node, so as in TVM it has no scope.
  absl::flat_hash_map<int64_t, Expr> numbered_;
  absl::flat_hash_map<std::string, Expr> globals_;
  // By their index in the metadata.
  absl::flat_hash_map<int64_t, Expr> constants_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_LEAF_PARSER_H_
