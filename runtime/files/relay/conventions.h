// The habits of Relay that its text and its JSON have in common.

#ifndef OPFORGE_FILES_RELAY_CONVENTIONS_H_
#define OPFORGE_FILES_RELAY_CONVENTIONS_H_

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/attrs.h"
#include "opforge/core/value.h"
#include "opforge/ir/op.h"

namespace opforge::files {

// The error for a construct of Relay, named by its type key or its keyword, that opforge lacks.
absl::Status Unsupported(std::string_view construct);

// The first of the data types of a module that is the program's own, if any is. Relay's frontends
// leave its whole prelude in modules that never use it, so a `List` without the rest is not theirs.
std::optional<std::string_view> FirstOwnType(std::span<const std::string_view> names);

// Fails if `op` has no attrs, or if `type_key` is certainly the key of another op's.
absl::Status CheckAttrsKey(const Op& op, std::string_view type_key);

// Fills in attrs from fields as Relay gives them.
//
//   RelayAttrsBuilder builder(*op.attrs_type(), op.unused_fields());
//   OPFORGE_ASSIGN_OR_RETURN(const Field* field, builder.Select("axis"));
//   if (field != nullptr) OPFORGE_RETURN_IF_ERROR(builder.Set(*field, 1));
class RelayAttrsBuilder {
 public:
  RelayAttrsBuilder(const AttrsType& type, std::span<const uint32_t> unused);

  // The field that `name` means, which must not have been set yet. It is null for an unused field,
  // whose value should not even be read: Relay keeps whole expressions in some.
  absl::StatusOr<const Field*> Select(std::string_view name) const;

  // Relay writes no dtype as "" or "void", and may leave null what has a default.
  absl::Status Set(const Field& field, const Value& value);

  absl::StatusOr<Attrs> Finish() && { return std::move(builder_).Finish(); }

 private:
  AttrsBuilder builder_;
  std::span<const uint32_t> unused_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_RELAY_CONVENTIONS_H_
