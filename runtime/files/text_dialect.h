// TextDialect: what the parser needs to read a text that another tool wrote in our syntax.
//
// Such a text refers to its #[metadata] section as meta[kind][index]. An op set that knows the
// tool's format gives the parser a dialect through FileFormat::text_dialect.

#ifndef OPFORGE_FILES_TEXT_DIALECT_H_
#define OPFORGE_FILES_TEXT_DIALECT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/value.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/op.h"

namespace opforge {

class TextDialect {
 public:
  struct Reference {
    std::string_view kind;
    int64_t index = 0;
  };

  // A call as the text has it.
  struct SpeltCall {
    std::string_view name;
    // The op that OpFor gave for the name.
    const Op* op = nullptr;
    absl::Span<const Expr> args = {};
    // Its attrs are one of these two.
    Value::Map fields = {};
    std::optional<Reference> stored_attrs = {};
    // From the comment after it, or null.
    Type noted_type = nullptr;
    Ref<Span> span = nullptr;
  };

  virtual ~TextDialect() = default;

  // What a reference stands for in each place. These are only called if there is a section.
  virtual absl::StatusOr<Expr> ExprAt(Reference reference) = 0;
  // Null for a type that the tool had not worked out.
  virtual absl::StatusOr<Type> TypeAt(Reference reference) = 0;
  virtual absl::StatusOr<Dim> DimAt(Reference reference) = 0;
  virtual absl::StatusOr<Value> ValueAt(Reference reference) = 0;
  virtual absl::StatusOr<Attrs> CallAttrsAt(Reference reference, const Op& op) = 0;

  // For an op that the tool may have called differently: the op that it is today. Its calls are
  // then made by MakeCall, which puts their place in its errors. MakeCall may fail with kAborted to
  // have the text read again, after it has learnt something that changes what came before.
  virtual std::optional<std::string_view> OpFor(std::string_view name) const = 0;
  virtual absl::StatusOr<Expr> MakeCall(const SpeltCall& call) = 0;

  // Of the data types that a module defines, the first that cannot be ignored, if any.
  virtual std::optional<std::string_view> FirstOwnType(
      std::span<const std::string_view> names) const = 0;
};

}  // namespace opforge

#endif  // OPFORGE_FILES_TEXT_DIALECT_H_
