// OpRegistry: defines an op by hand, or adds to one that exists.
//
//   OPFORGE_REGISTER_OP("demo.copy")
//       .describe("Returns its input.")
//       .add_argument("data", "Tensor", "Any tensor.")
//       .set_num_inputs(1)
//       .add_type_rel("Identity", SameType)
//       .set_attr("TOpPattern", "elemwise");
//
//   absl::StatusOr<Ref<Op>> op = OpRegistry("add").set_attr("Cost", 3).op();
//
// Each step takes effect at once. After a step fails the rest do nothing, and op() returns that
// first error. An op from a schema takes attributes, a description and a support level, but keeps
// its inputs, attrs and relation. Attributes may be set before the op's set is registered.

#ifndef OPFORGE_IR_OP_REGISTRY_H_
#define OPFORGE_IR_OP_REGISTRY_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/functional/function_ref.h"
#include "opforge/core/attrs.h"
#include "opforge/core/errors.h"
#include "opforge/core/value.h"
#include "opforge/ir/op.h"
#include "opforge/ir/type_relation.h"

namespace opforge {

class OpRegistry {
 public:
  // Creates or reopens the op. A name is identifiers joined by dots.
  explicit OpRegistry(std::string_view name);

  OpRegistry& describe(std::string description);
  OpRegistry& add_argument(std::string name, std::string type_info, std::string description);
  // -1 for any number.
  OpRegistry& set_num_inputs(int32_t count);
  OpRegistry& set_support_level(int32_t level);

  template <AttrsStruct T>
  OpRegistry& set_attrs_type() {
    return set_attrs_type(T::kAttrsType);
  }
  OpRegistry& set_attrs_type(const AttrsType& type);
  // The struct may be registered later.
  OpRegistry& set_attrs_type_key(std::string key);

  // An op has one relation. Without a function, it takes the first that was given under `name`.
  OpRegistry& add_type_rel(std::string name, TypeRelationFn function = nullptr);

  // The value with the highest `plevel` wins. The same level twice, or one below 1, is an error,
  // and so is a value that the declaration of the trait `name` does not allow.
  template <typename T>
  OpRegistry& set_attr(std::string_view name, T value, int32_t plevel = 10) {
    if constexpr (std::is_invocable_r_v<absl::Status, T, KernelCall&>) {
      return SetValue(name, Value::Of(Kernel(std::move(value))), plevel);
    } else {
      return SetValue(name, Value::Of(std::move(value)), plevel);
    }
  }

  absl::StatusOr<Ref<Op>> op() const;

 private:
  enum class Part : uint8_t { kDocs, kSignature };
  OpRegistry& Update(Part part, absl::FunctionRef<absl::Status(OpInfo&)> change);
  OpRegistry& SetValue(std::string_view name, Value value, int32_t plevel);

  const Op* op_ = nullptr;
  absl::Status status_;
};

// Goes up whenever any op is given an attribute, such as a kernel that replaces another.
uint64_t OpAttrsVersion();

// The end of an OPFORGE_REGISTER_OP chain. It prints an error and keeps it for StartupStatus.
struct StartupRegistration {
  StartupRegistration(const OpRegistry& chain);  // NOLINT(google-explicit-constructor)
};

}  // namespace opforge

#define OPFORGE_REGISTER_OP(name)                                            \
  [[maybe_unused]] static const ::opforge::StartupRegistration OPFORGE_JOIN( \
      opforge_registration_, __COUNTER__) = ::opforge::OpRegistry(name)

#endif  // OPFORGE_IR_OP_REGISTRY_H_
