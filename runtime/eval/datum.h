// Datum: what a program takes and returns, and what flows through it.
//
//   Datum tensor = image;
//   OPFORGE_ASSIGN_OR_RETURN(Datum frames, Datum::Sequence({image, image}, image.type()));
//   for (const Datum& frame : frames.items()) frame.tensor();
//
// It is a tensor, a tuple, a sequence, an optional or a function. Copies share what they hold.

#ifndef OPFORGE_EVAL_DATUM_H_
#define OPFORGE_EVAL_DATUM_H_

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "opforge/core/ref.h"
#include "opforge/core/status_fwd.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"

namespace opforge {

class Callable;
struct DatumNode;

class Datum {
 public:
  // Holds nothing.
  Datum() = default;
  Datum(Tensor tensor) : tensor_(std::move(tensor)) {}  // NOLINT(google-explicit-constructor)
  explicit Datum(const Callable& function);

  // Nesting past kMaxTypeDepth is an error.
  static absl::StatusOr<Datum> Tuple(std::vector<Datum> fields);
  // The items may differ in shape, but not in dtype. `element_type` only counts if there are none.
  static absl::StatusOr<Datum> Sequence(std::vector<Datum> items, Type element_type);
  // Empty if `value` holds nothing, and only then does `element_type` count.
  static absl::StatusOr<Datum> Optional(Datum value, Type element_type);
  // The empty tuple, which stands for an input or a result that is left out.
  static const Datum& Omitted();

  // False only if it holds nothing at all. An empty optional is a value.
  bool has_value() const { return is_tensor() || node_ != nullptr; }
  bool is_tensor() const { return static_cast<bool>(tensor_); }
  bool is_tuple() const { return Is(TypeKind::kTuple); }
  bool is_sequence() const { return Is(TypeKind::kSequence); }
  bool is_optional() const { return Is(TypeKind::kOptional); }
  bool is_function() const { return Is(TypeKind::kFunc); }
  bool is_omitted() const { return is_tuple() && fields().empty(); }

  // Null unless is_tensor().
  const Tensor& tensor() const { return tensor_; }
  // Requires is_tuple().
  std::span<const Datum> fields() const { return items(); }
  // Those of a sequence, or the one or none of an optional.
  std::span<const Datum> items() const;
  // Requires is_sequence() or is_optional(). A dim in which the items differ is unknown.
  const Type& element_type() const;
  // Requires is_function().
  const Callable& function() const;

  // Null if it holds nothing.
  const TypeNode* type() const;

  // This, with a copy in place of each tensor that something else can reach. A function is an
  // error.
  absl::StatusOr<Datum> IntoExclusive() &&;

  // Whether no other Datum shares this tuple, sequence or optional.
  bool is_only_handle() const;
  // A field of a tuple that will not be read again through this handle. If there is no other
  // handle, the tuple lets go of the field.
  Datum TakeField(size_t index);

 private:
  static absl::StatusOr<Datum> Make(Type type, std::vector<Datum> items);
  bool Is(TypeKind kind) const;

  friend struct DatumNode;

  Tensor tensor_;
  Ref<DatumNode> node_;
};

// What a Datum that is no tensor points to.
struct DatumNode : RefCounted {
  // Functions can hold each other to any depth, so this does not recurse.
  static void Destroy(const DatumNode* node);
  virtual ~DatumNode() = default;

  Type type;
  // For a function, the values that it has captured.
  std::vector<Datum> items;
};

// A function of a running program, as a kernel gets it for a `function` input. It is valid until
// the kernel returns, and must be called on the kernel's own thread.
class Callable : public DatumNode {
 public:
  // Checks the arguments against the function's parameters, and runs it.
  absl::StatusOr<Datum> operator()(std::span<const Datum> args) const;

  // The same, but it empties `args`, so that the function may reuse their memory.
  virtual absl::StatusOr<Datum> Consume(std::span<Datum> args) const = 0;

  // Its type, with the sizes that the names from outside it have in this run.
  const FuncType& signature() const { return *type->As<FuncType>(); }
};

// Implementation details follow.

inline Datum::Datum(const Callable& function) : node_(&function) {}
inline bool Datum::Is(TypeKind kind) const { return node_ && node_->type->kind() == kind; }
inline bool Datum::is_only_handle() const { return node_ && node_->IsUnique(); }
inline std::span<const Datum> Datum::items() const { return node_->items; }
inline const Callable& Datum::function() const { return static_cast<const Callable&>(*node_); }

inline const TypeNode* Datum::type() const {
  if (is_tensor()) return tensor_.type().get();
  return node_ ? node_->type.get() : nullptr;
}

}  // namespace opforge

#endif  // OPFORGE_EVAL_DATUM_H_
