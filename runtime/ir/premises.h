// Premises: what the rule of one call may rely on, and what it goes on to assume.
//
// A TypeReporter carries them while a call is made. Under evaluation there are none, as every size
// and value is then a number.

#ifndef OPFORGE_IR_PREMISES_H_
#define OPFORGE_IR_PREMISES_H_

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/known.h"

namespace opforge {

class Premises {
 public:
  // `args` must outlive this.
  explicit Premises(absl::Span<const Expr> args) : args_(args) {
    for (const Expr& arg : args) {
      if (arg->knowledge() == nullptr) continue;
      inherited_ = Knowledge::Inherit(args);
      if (inherited_) facts_ = inherited_->facts;
      break;
    }
  }

  absl::Span<const Expr> args() const { return args_; }
  // What the arguments tell, and after Conclude the call's own conditions too.
  const Facts& facts() const { return facts_; }

  // Notes a condition of the call.
  void Assume(Condition condition) { assumed_.push_back(std::move(condition)); }
  std::vector<Condition> TakeAssumed() { return std::exchange(assumed_, {}); }

  // Makes facts of what was assumed, and simplifies `result` by them. A dim that is unknown though
  // the arguments have none, or that has grown too long, gets a new name.
  absl::Status Conclude(Type& result) {
    return assumed_.empty() && result->is_static() ? absl::OkStatus() : ConcludeSymbolic(result);
  }

  // What the call's node holds. Anything assumed since Conclude is among its conditions.
  Ref<Knowledge> Finish(Ref<KnownValue> value = nullptr) && {
    if (conditions_.empty() && assumed_.empty() && !value) return std::move(inherited_);
    return std::move(*this).FinishWith(std::move(value));
  }

 private:
  absl::Status ConcludeSymbolic(Type& result);
  Ref<Knowledge> FinishWith(Ref<KnownValue> value) &&;
  void Learn(const Condition& condition);

  absl::Span<const Expr> args_;
  Ref<Knowledge> inherited_;
  Facts facts_;
  std::vector<Condition> assumed_;
  std::vector<Condition> conditions_;
};

// `type` with a new name for each unknown dim. The items of a sequence may differ, so theirs stay.
absl::StatusOr<Type> NameUnknownDims(const Type& type);

}  // namespace opforge

#endif  // OPFORGE_IR_PREMISES_H_
