// Short ways to build programs in tests, over a few ops that are registered by hand:
//
//   test.add(a, b)    the sum of two float32 tensors of one type; either may be untyped
//   test.half(x)      float32[2 * k] to float32[k]; it has no kernel
//   test.positive(x)  whether a float32 scalar is above zero

#ifndef TESTS_RUNTIME_SUPPORT_H_
#define TESTS_RUNTIME_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opforge/ir/expr.h"
#include "opforge/ir/op.h"

namespace opforge::testing {

// The value, or an exception that fails the test with the status.
template <typename T>
T Ok(absl::StatusOr<T> result) {
  return std::move(result).value();
}

inline std::string ErrorOf(const absl::Status& status) {
  return status.ok() ? "no error" : std::string(status.message());
}
template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return ErrorOf(result.status());
}

// Each dim is parsed, as in Floats({"n", "3"}).
Type Floats(std::initializer_list<std::string_view> shape);
Tensor Vector(const std::vector<float>& elements);
Expr Scalar(float value);
std::vector<float> ElementsOf(const Tensor& tensor);

absl::StatusOr<Ref<Call>> CallOp(std::string_view op, absl::Span<const Expr> args);
inline Expr Add(const Expr& a, const Expr& b) { return Ok(CallOp("test.add", {a, b})); }
inline Expr Apply(const Expr& callee, absl::Span<const Expr> args) {
  return Ok(Call::Make(callee, args));
}
inline Ref<Function> Fn(absl::Span<const Expr> params, const Expr& body, Type result = nullptr) {
  return Ok(Function::Make(params, body, {.ret_type = std::move(result)}));
}
inline std::string TypeOf(const Expr& expr) { return ToString(expr->checked_type()); }

}  // namespace opforge::testing

#endif  // TESTS_RUNTIME_SUPPORT_H_
