// What is known about a node beyond its type: the elements of a small tensor that is computed from
// shapes and constants, and the conditions on sizes that hold once it has been evaluated.
//
//   Expr shape = *relay::shape_of(x);   // x is float32[n, 3]
//   KnownElements(*shape);              // {n, 3}
//   KnownTensor(*shape);                // Null, as n is no number.
//
// Both are worked out as nodes are made. They pass through calls, tuples and their items, and not
// through variables, branches or functions.

#ifndef OPFORGE_IR_KNOWN_H_
#define OPFORGE_IR_KNOWN_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "opforge/core/condition.h"
#include "opforge/core/facts.h"
#include "opforge/core/ref.h"
#include "opforge/core/tensor.h"
#include "opforge/ir/expr.h"

namespace opforge {

// A larger tensor has no known elements, unless it is a constant.
inline constexpr int64_t kMaxKnownElements = 256;

// The tensor if all its elements are known numbers, else null. It lives as long as `expr`.
const Tensor* KnownTensor(const ExprNode& expr);

// The elements of a small integer or bool tensor, flat, of which some may be unknown.
std::optional<std::vector<Dim>> KnownElements(const ExprNode& expr);

// The conditions that a call adds to those of the calls that it depends on.
std::span<const Condition> OwnConditions(const ExprNode& expr);

// What holds once `expr` has been evaluated.
const Facts& FactsOf(const ExprNode& expr);

// The rest is for the runtime's own use.

// The elements of a tensor, in one of three forms, or those of each field of a tuple.
struct KnownValue : RefCounted {
  // A number, or else numerator / denominator.
  struct Real {
    std::optional<double> number;
    Dim numerator;
    Dim denominator;
  };

  static void Destroy(const KnownValue* value) { delete value; }

  Tensor numbers;
  std::vector<Dim> integers;
  std::vector<Real> reals;
  // The sizes at which the tensor's floats hold `reals` exactly.
  std::vector<Condition> provisos;
  // Null where nothing is known.
  std::vector<Ref<KnownValue>> fields;
};

// Finds what is known of a value, without copying it.
class KnownView {
 public:
  KnownView() = default;
  explicit KnownView(const ExprNode& expr);

  // At most one of these is not null.
  const Tensor* numbers() const;
  const KnownValue* symbolic() const;

  // Requires a tuple that has such a field.
  KnownView field(size_t index) const;
  // Null if nothing is known, or if it is too large.
  Ref<KnownValue> Share() const;

 private:
  // A Constant or a Tuple, which store nothing themselves.
  const ExprNode* node_ = nullptr;
  const KnownValue* value_ = nullptr;
};

// What a node points to. Most nodes that have any share one that holds only facts.
struct Knowledge : RefCounted {
  static void Destroy(const Knowledge* knowledge) { delete knowledge; }

  // What a node inherits from `children`, which may be null.
  static Ref<Knowledge> Inherit(absl::Span<const Expr> children);
  // That, and more.
  static Ref<Knowledge> Extend(Ref<Knowledge> inherited, const Facts& facts,
                               std::vector<Condition> conditions, Ref<KnownValue> value);

  Facts facts;
  std::vector<Condition> conditions;
  Ref<KnownValue> value;
  // If it has conditions or a value: what the nodes above it inherit.
  Ref<Knowledge> facts_alone;
};

// Empty if `knowledge` is null.
const Facts& FactsIn(const Knowledge* knowledge);

// Whether it is the type of a tensor of numbers that is static and small. It may be null.
bool CanHaveKnownElements(const TensorType* type);

}  // namespace opforge

#endif  // OPFORGE_IR_KNOWN_H_
