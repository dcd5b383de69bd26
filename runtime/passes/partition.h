// Partition: moves the calls that some target supports into functions of their own.
//
//   OPFORGE_ASSIGN_OR_RETURN(module, Partition(module, [](const Call& call) {
//     return call.op()->name().starts_with("npu.");
//   }));
//
// A region is a connected group of supported calls that no path leaves and enters again, and that
// cannot grow without losing this. It becomes a function that holds its constants, takes its other
// inputs as parameters, and returns what is used outside it: one value, or a tuple of several.
//
// A region lies within one function or branch. It ends at an effect if the order of effects would
// otherwise depend on how the program is written. Lets that only name a value are inlined first.
// A call that takes a function stays outside, and that function is partitioned by itself.

#ifndef OPFORGE_PASSES_PARTITION_H_
#define OPFORGE_PASSES_PARTITION_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/passes/traversal.h"

namespace opforge {

// The attribute that marks the function of a region. Its value is the `name` that Partition was
// given. Such a function is not partitioned again, so a program can be shared out among targets.
inline constexpr std::string_view kRegionAttr = "Region";

// `is_supported` is asked once about each other call of an op. In a module, the functions are
// called `name_0`, `name_1` and so on. In an expression, each stands where it is called.
absl::StatusOr<Module> Partition(const Module& module, const CallFilter& is_supported,
                                 std::string_view name = "region");
absl::StatusOr<Expr> Partition(const Expr& expr, const CallFilter& is_supported,
                               std::string_view name = "region");

}  // namespace opforge

#endif  // OPFORGE_PASSES_PARTITION_H_
