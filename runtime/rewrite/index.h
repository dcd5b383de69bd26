// Index: a list of rewrites, made ready for matching, and found by the ops at their roots.

#ifndef OPFORGE_REWRITE_INDEX_H_
#define OPFORGE_REWRITE_INDEX_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "opforge/core/attrs.h"
#include "opforge/core/rewrite_table.h"
#include "opforge/ir/op.h"
#include "opforge/rewrite/apply_rewrites.h"

namespace opforge::rewrite {

// The index of a node in its pattern.
using Part = uint16_t;

// A pattern with its ops and fields looked up.
struct Rule {
  struct Call {
    const Op* op = nullptr;
    // The literals, and the defaults of the fields that the pattern leaves out.
    std::optional<AttrsBuilder> expected;
    const void* expected_data = nullptr;
    // The indices of the fields that must be as expected.
    std::vector<uint32_t> fixed;
  };
  // Two fields that the pattern binds to one name.
  struct Tie {
    Part parts[2];
    const Field* fields[2];
  };

  const PatternNode& node(Part part) const { return pattern->nodes[part]; }

  const RewriteDescriptor* rewrite;
  const Pattern* pattern;
  // One for each part, though only those of calls are filled in.
  std::vector<Call> calls;
  std::vector<Tie> ties;
  std::vector<Input> names;
};

// A way to look for a rule: from one of its results.
struct Search {
  // Finds `part` among the users of `child`, which has been found.
  struct Climb {
    Part part;
    Part child;
  };

  const Rule* rule;
  Part start;
  // The newest form of the op that is called there.
  const Op* op;
  // To the results that `start` does not hold.
  std::vector<Climb> climbs;
};

class Index {
 public:
  // Searches by their place in the list of rewrites.
  using Candidates = absl::InlinedVector<uint32_t, 8>;

  // The searches that start at a call of one op.
  struct Bucket {
    // Those that need no call right below it.
    Candidates plain;
    // The others, by the op of one such call.
    absl::flat_hash_map<const Op*, Candidates> by_operand;
  };

  static absl::StatusOr<Index> Make(Rewrites rewrites);

  const Search& search(uint32_t index) const { return searches_[index]; }
  size_t num_searches() const { return searches_.size(); }
  // Null if there is none. Ops go by their newest form.
  const Bucket* bucket(const Op* op) const;

  // Whether a call of `op` may be matched through its body, by some rule or by this one.
  bool MayOpen(const Op& op) const;
  bool MayOpen(const Op& op, const Rule& rule, const Op& wanted) const {
    return !rule.rewrite->simplifies && op.op_set() == wanted.op_set() && MayOpen(op);
  }

  // How far below a result a change can make a pattern match.
  int depth() const { return depth_; }

 private:
  absl::Status Add(const RewriteDescriptor& rewrite, const Pattern& pattern);
  void AddSearch(const Rule& rule, Part start);

  std::deque<Rule> rules_;
  std::vector<Search> searches_;
  absl::flat_hash_map<const Op*, Bucket> buckets_;
  // The sets of the ops that patterns call, and the ops that replacements do. Both leave out the
  // rewrites that simplify.
  absl::flat_hash_set<const OpSetDescriptor*> opened_sets_;
  absl::flat_hash_set<std::string_view> built_ops_;
  int depth_ = 1;
};

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_INDEX_H_
