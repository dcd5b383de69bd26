// Parses the expressions that hold others.
//
// It does not recurse, so the deepest text needs no more of the thread's stack than a flat one.
// Each construct that has been opened is a Frame, which waits for the value of its next part. Each
// step reads some text and says which step follows.

#ifndef OPFORGE_FILES_TEXT_EXPR_PARSER_H_
#define OPFORGE_FILES_TEXT_EXPR_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/files/text/leaf_parser.h"
#include "opforge/files/text/metadata.h"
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
        values_(scanner, metadata),
        leaves_(scanner, metadata, types_, values_) {}

  // Statements, and then the expression that is their result.
  absl::StatusOr<Expr> ParseBlock() { return Run(OpenBlock()); }
  // The same, between braces.
  absl::StatusOr<Expr> ParseBraces() { return Run(OpenBraces()); }
  // All that follows `fn` or `def @name`.
  absl::StatusOr<Ref<Function>> ParseFunction(Ref<Span> span);

  OpFinder& ops() { return leaves_.ops(); }
  TypeParser& types() { return types_; }
  ValueParser& values() { return values_; }

 private:
  enum class Step : uint8_t {
    kStatement,  // Read a statement of the innermost block, or start on its result.
    kExpr,       // Start on an expression.
    kDeliver,    // Give `value_` to the innermost frame.
  };
  using Next = absl::StatusOr<Step>;

  // What a frame waits for.
  enum class Part : uint8_t {
    kBlockResult,
    kBracedBlock,
    kNumberedValue,
    kLetValue,
    kPrimary,  // The start of an expression, which calls and `.0` may follow.
    kCallResult,
    kArgument,
    kField,
    kCondition,
    kFirstBranch,
    kSecondBranch,
    kFunctionBody,
  };
  struct Frame {
    Part awaits;
    Ref<Span> span = nullptr;
    // Where its own entries start: in `lets_` for a block, and otherwise in `operands_`.
    size_t base = 0;
    // Of the variables in scope when it was opened.
    size_t mark = 0;
    Scanner::Place place = nullptr;
    int64_t number = 0;
    // For a call that the dialect makes, the name of its op in the text.
    std::string_view spelt = {};
  };
  struct Binding {
    LeafParser::Binder binder;
    Ref<Span> span;
    bool may_recurse;
    Expr value = nullptr;
  };
  struct Signature {
    FunctionOptions options;
    size_t type_mark;
  };

  absl::StatusOr<Expr> Run(Next next);
  Next Statement();
  Next StartExpr();
  Next Deliver();

  Next OpenBlock();
  Next OpenBraces();
  Next OpenLet();
  Next OpenFunction(Ref<Span> span);
  Next Suffixes(Scanner::Place place);
  Next NextArgument();
  Next CloseSpeltCall();
  Next NextField();

  Next AfterBlock();
  Next AfterLetValue();
  Next AfterPrimary();
  Next AfterOperand();
  Next AfterPartOfIf();
  Next AfterFunctionBody();

  // Ends the innermost frame with the node that `make(operands, span)` gives.
  template <typename Make>
  Next Close(Make make);

  Scanner& scanner_;
  Metadata& metadata_;
  TypeParser types_;
  ValueParser values_;
  LeafParser leaves_;

  std::vector<Frame> frames_;
  std::vector<Expr> operands_;
  std::vector<Binding> lets_;
  std::vector<Signature> signatures_;
  Expr value_;
  // How many expressions have been started and not finished.
  int depth_ = 0;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_EXPR_PARSER_H_
