// The errors that the runtime returns, and the macros that pass them on.
//
//   absl::StatusOr<Expr> Twice(const Expr& x) {
//     OPFORGE_ASSIGN_OR_RETURN(Ref<Op> add, Op::Get("add"));
//     return Call::Make(add, {x, x});
//   }
//
// The status code says which exception Python raises:
//
//   kInvalidArgument     ValueError; a TypeError too if IsTypeCheckError
//   kFailedPrecondition  TypeError
//   kNotFound            KeyError
//   kAlreadyExists       ValueError
//   kResourceExhausted   MemoryError
//   kUnimplemented       NotImplementedError

#ifndef OPFORGE_CORE_ERRORS_H_
#define OPFORGE_CORE_ERRORS_H_

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace opforge {

// A value that is not allowed, or input past a limit.
template <typename... Pieces>
[[gnu::cold, gnu::noinline]] absl::Status ValueError(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// A value of the wrong kind, an unknown keyword or a missing argument.
template <typename... Pieces>
[[gnu::cold, gnu::noinline]] absl::Status WrongKindError(const Pieces&... pieces) {
  return absl::FailedPreconditionError(absl::StrCat(pieces...));
}

// Marks `status` as the failure of a program's type check.
absl::Status AsTypeCheckError(absl::Status status);
bool IsTypeCheckError(const absl::Status& status);

template <typename... Pieces>
[[gnu::cold, gnu::noinline]] absl::Status TypeCheckError(const Pieces&... pieces) {
  return AsTypeCheckError(ValueError(pieces...));
}

// Returns `status` with text around its message. The code and the payloads are kept.
absl::Status Annotate(const absl::Status& status, std::string_view before,
                      std::string_view after = "");

// Returns "; did you mean 'x'?" for the candidate nearest to `name`, or "" if none is near.
std::string DidYouMean(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace opforge

#define OPFORGE_RETURN_IF_ERROR(expression)                                 \
  do {                                                                      \
    if (absl::Status opforge_status = (expression); !opforge_status.ok()) { \
      return opforge_status;                                                \
    }                                                                       \
  } while (false)

#define OPFORGE_JOIN_TOKENS(a, b) a##b
#define OPFORGE_JOIN(a, b) OPFORGE_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define OPFORGE_ASSIGN_OR_RETURN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                            \
  if (!result.ok()) return std::move(result).status();    \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define OPFORGE_ASSIGN_OR_RETURN(target, ...) \
  OPFORGE_ASSIGN_OR_RETURN_VIA(OPFORGE_JOIN(opforge_result_, __COUNTER__), target, __VA_ARGS__)

#endif  // OPFORGE_CORE_ERRORS_H_
