#include "opforge/files/support/missing_constant.h"

#include <string>
#include <utility>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/core/value.h"
#include "opforge/ir/op_registry.h"

namespace opforge::files {
namespace {

template <typename T>
const T* EntryAs(const Attrs& attrs, std::string_view key) {
  const auto at = DictOf(attrs).find(key);
  return at != DictOf(attrs).end() ? at->second.As<T>() : nullptr;
}

absl::Status TypeInAttrs(absl::Span<const Type> /*types*/, const Attrs& attrs,
                         TypeReporter& reporter) {
  const auto* dtype = EntryAs<DType>(attrs, "dtype");
  const auto* extents = EntryAs<Value::List>(attrs, "shape");
  if (dtype == nullptr || extents == nullptr) return TypeCheckError("it needs a dtype and a shape");
  std::vector<int64_t> shape;
  for (const Value& extent : *extents) {
    if (extent.As<int64_t>() == nullptr) return TypeCheckError("its shape must be of integers");
    shape.push_back(*extent.As<int64_t>());
  }
  OPFORGE_ASSIGN_OR_RETURN(Type type, TensorType::Make(shape, *dtype));
  return reporter.Assign(0, std::move(type));
}

}  // namespace

absl::StatusOr<Ref<Op>> MissingConstantOp() {
  static const auto* const op = new absl::StatusOr<Ref<Op>>(
      OpRegistry(kMissingConstant)
          .describe("A constant whose elements were not saved with its text.")
          .set_num_inputs(0)
          .set_attrs_type<DictAttrs>()
          .add_type_rel(std::string(kMissingConstant), TypeInAttrs)
          .op());
  return *op;
}

absl::StatusOr<Expr> MissingConstant(int64_t index, const TensorType& type, Ref<Span> span) {
  OPFORGE_ASSIGN_OR_RETURN(const Ref<Op> op, MissingConstantOp());
  DictAttrs fields;
  fields.dict = {{"index", index},
                 {"dtype", type.dtype()},
                 {"shape", Value::List(type.extents().begin(), type.extents().end())}};
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, Attrs::Freeze(std::move(fields)));
  return Call::Make(op, {}, std::move(attrs), std::move(span));
}

}  // namespace opforge::files
