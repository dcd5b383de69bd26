#include "opforge/rule/replacement.h"

#include <new>

#include "opforge/core/errors.h"
#include "opforge/rule/run.h"

namespace opforge::rule {

absl::StatusOr<Replacement> RunReplacement(const Code& code, std::span<const Input> names,
                                           std::span<const ExprNode* const> values,
                                           const void* const* attrs, const Facts* facts) {
  Run run(static_cast<const void*>(attrs), nullptr, nullptr);
  run.own_inputs = names;
  run.own_facts = facts;
  Expr result;
  OPFORGE_RETURN_IF_ERROR(Guarded(run, code, "replacement", [&] {
    Operand* const inputs = run.AllocateInputs(std::ssize(values));
    for (int32_t i = 0; i < std::ssize(values); ++i) {
      const ExprNode* value = values[i];
      Operand& input = *new (inputs + i) Operand{.form = {}, .index = i, .expr = value};
      input.is_omitted = value == nullptr;
      Describe(input, value != nullptr ? value->checked_type().get() : nullptr);
    }
    code.function(run);
    if (run.result() != nullptr) result = ExprOf(run.result());
    return absl::OkStatus();
  }));
  return Replacement{std::move(result), run.line};
}

}  // namespace opforge::rule
