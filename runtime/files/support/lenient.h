// What the text parser, and a reader of another tool's files, allow beyond what opforge writes.

#ifndef OPFORGE_FILES_SUPPORT_LENIENT_H_
#define OPFORGE_FILES_SUPPORT_LENIENT_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/attrs.h"
#include "opforge/core/value.h"
#include "opforge/ir/op.h"

namespace opforge::files {

// The error for a construct that opforge lacks, such as `match`, which is a `feature`.
absl::Status Unsupported(std::string_view construct, std::string_view feature);

// Fails if `op` has no attrs, or if `type_key` is certainly the key of another op's.
absl::Status CheckAttrsKey(const Op& op, std::string_view type_key);

// Fills in attrs from fields as other tools give them.
//
//   LenientAttrsBuilder builder(*op.attrs_type(), op.unused_fields());
//   OPFORGE_ASSIGN_OR_RETURN(const Field* field, builder.Select("axis"));
//   if (field != nullptr) OPFORGE_RETURN_IF_ERROR(builder.Set(*field, 1));
class LenientAttrsBuilder {
 public:
  LenientAttrsBuilder(const AttrsType& type, std::span<const uint32_t> unused);

  // The field that `name` means, which must not have been set yet. It is null for an unused field,
  // whose value should not even be read: it may be a whole expression.
  absl::StatusOr<const Field*> Select(std::string_view name) const;

  // No dtype may be written as "" or "void", and what has a default may be left null.
  absl::Status Set(const Field& field, const Value& value);

  absl::StatusOr<Attrs> Finish() && { return std::move(builder_).Finish(); }

 private:
  AttrsBuilder builder_;
  std::span<const uint32_t> unused_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_LENIENT_H_
