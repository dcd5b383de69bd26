// Datum: what a program takes and returns, a tensor or a tuple of data.

#ifndef OPFORGE_EVAL_DATUM_H_
#define OPFORGE_EVAL_DATUM_H_

#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/ref.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"

namespace opforge {

struct Closure;

class Datum {
 public:
  // Holds nothing.
  Datum() = default;
  Datum(Tensor tensor) : tensor_(std::move(tensor)) {}  // NOLINT(google-explicit-constructor)

  // Nesting past kMaxTypeDepth is an error.
  static absl::StatusOr<Datum> Tuple(std::vector<Datum> fields);

  bool has_value() const { return is_tensor() || is_tuple() || closure_ != nullptr; }
  bool is_tensor() const { return static_cast<bool>(tensor_); }
  bool is_tuple() const { return tuple_ != nullptr; }

  // Requires is_tensor().
  const Tensor& tensor() const { return tensor_; }
  // Requires is_tuple().
  std::span<const Datum> fields() const { return tuple_->fields; }

  // Null if it holds nothing.
  const TypeNode* type() const;

  // This, with a copy in place of each tensor that something else can reach.
  absl::StatusOr<Datum> IntoExclusive() &&;

  // Functions are values too, but only while a program runs.
  explicit Datum(const Closure* closure) : closure_(closure) {}
  const Closure* closure() const { return closure_; }

 private:
  struct TupleNode : RefCounted {
    static void Destroy(const TupleNode* node) { delete node; }

    std::vector<Datum> fields;
    Type type;
  };

  Tensor tensor_;
  Ref<TupleNode> tuple_;
  const Closure* closure_ = nullptr;
};

}  // namespace opforge

#endif  // OPFORGE_EVAL_DATUM_H_
