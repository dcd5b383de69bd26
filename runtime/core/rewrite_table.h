// The constant tables in which generated code describes the rewrites of a schema. Only the
// generator writes them. "opforge/rewrite/apply_rewrites.h" applies them.

#ifndef OPFORGE_CORE_REWRITE_TABLE_H_
#define OPFORGE_CORE_REWRITE_TABLE_H_

#include <cstdint>
#include <span>

#include "opforge/core/descriptor.h"

namespace opforge {

// A field that a pattern's call gives. It has a `literal` or a `variable`.
struct PatternField {
  const char* name;
  // Stores the value that the field must have.
  void (*literal)(void* field) = nullptr;
  // Fields with the same variable must have the same value.
  int16_t variable = -1;
};

// A part of a pattern. Each matches one value, wherever the pattern uses it.
struct PatternNode {
  enum class Kind : uint8_t {
    kName,          // Any value.
    kOptionalName,  // Any value, or an input that is left out.
    kOmitted,       // An input that is left out.
    kConstant,      // A constant equal to the one that `constant` builds.
    kCall,          // A call of `op`, over its children.
    kTuple,         // A tuple of its children.
    kOutput,        // The result at `index` of its one child, which is a call.
  };

  Kind kind;
  // What the pattern calls it, or else the name of its op.
  const char* name = "";
  // Counted from the first of the `match`.
  int32_t line = 0;
  // Indices of earlier nodes. A call has one for each input of its op.
  std::span<const uint16_t> children = {};
  const char* op = nullptr;
  // The version of the op's set that the pattern means.
  int32_t version = 1;
  std::span<const PatternField> fields = {};
  int32_t index = 0;
  // For a tuple of two that a commutative op takes.
  bool commutes = false;
  // Its one input is the constant that is tested, whose dtype it may take.
  void (*constant)(rule::Context& context) = nullptr;
};

struct Pattern {
  std::span<const PatternNode> nodes;
  // Indices of nodes.
  std::span<const uint16_t> results;
  // Input i is the value of node i, and attrs i are those of its call.
  Code replace;
  // The names of the ops that `replace` may call.
  std::span<const char* const> builds = {};
};

struct RewriteDescriptor {
  // "<op set>.<name>".
  const char* name;
  const char* doc;
  // One, or one for each op that the rewrite is written for.
  std::span<const Pattern> patterns;
  bool simplifies = false;
};

// The rewrites of one schema file.
struct RewriteTable {
  std::span<const RewriteDescriptor> rewrites;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_REWRITE_TABLE_H_
