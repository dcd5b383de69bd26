// Type relations: how the types of an op's arguments and result determine each other.
//
//   absl::Status SameType(absl::Span<const Type> types, const Attrs&, TypeReporter& reporter) {
//     if (types[0] == nullptr) return absl::OkStatus();  // Wait until it is known.
//     return reporter.Assign(1, types[0]);
//   }
//
// `types` holds the type of each argument, and then the result's. One that is not known yet is
// null, as may be fields of a tuple. A relation that returns without assigning the result is run
// again once more is known. The message of its error need not name the op or show the call.

#ifndef OPFORGE_IR_TYPE_RELATION_H_
#define OPFORGE_IR_TYPE_RELATION_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "opforge/core/attrs.h"
#include "opforge/core/tensor.h"
#include "opforge/core/type.h"

namespace opforge {

class Premises;

class TypeReporter {
 public:
  // `values` has an entry for each argument, or is empty if no argument's value is known.
  TypeReporter(absl::Span<Type> types, absl::Span<const Tensor* const> values,
               Premises* premises = nullptr)
      : types_(types), values_(values), premises_(premises) {}

  // The same array that the relation was given, so it shows what Assign has done.
  absl::Span<const Type> types() const { return types_; }
  size_t num_inputs() const { return types_.size() - 1; }

  // Gives types()[index] this type if it has none, and otherwise unifies the two.
  absl::Status Assign(size_t index, Type type);

  // The elements of an argument if they are all known or it is being evaluated, else null.
  const Tensor* value(size_t index) {
    const Tensor* found = index < values_.size() ? values_[index] : nullptr;
    missed_value_ = missed_value_ || found == nullptr;
    asked_ |= BitOf(index);
    return found;
  }

  // Whether the relation asked for a value and got none, so that evaluation has more to tell it.
  bool missed_value() const { return missed_value_; }

  // Whether the relation asked for this value. Arguments from the 64th on count as one.
  bool asked_for(size_t index) const { return (asked_ & BitOf(index)) != 0; }

  // Null unless a call is being made. See "opforge/ir/premises.h".
  Premises* premises() const { return premises_; }

 private:
  static uint64_t BitOf(size_t index) { return uint64_t{1} << (index < 63 ? index : 63); }

  absl::Span<Type> types_;
  absl::Span<const Tensor* const> values_;
  Premises* premises_;
  uint64_t asked_ = 0;
  bool missed_value_ = false;
};

using TypeRelationFn = std::function<absl::Status(absl::Span<const Type> types, const Attrs& attrs,
                                                  TypeReporter& reporter)>;

struct TypeRelation {
  std::string name;
  TypeRelationFn function;
};

}  // namespace opforge

#endif  // OPFORGE_IR_TYPE_RELATION_H_
