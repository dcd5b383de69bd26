// Proposer: builds the replacement for a match, and decides whether the program may have it.

#ifndef OPFORGE_REWRITE_PROPOSER_H_
#define OPFORGE_REWRITE_PROPOSER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "opforge/ir/module.h"
#include "runtime/rewrite/effects.h"
#include "runtime/rewrite/graph.h"
#include "runtime/rewrite/matcher.h"

namespace opforge::rewrite {

// What a program says of itself beyond its expressions.
struct Setting {
  Module::SetVersions versions = {};
  bool keep_versions = false;
  bool globals_have_effects = false;
};

// A change to a graph. Its new nodes are in the graph already, but dead.
struct Proposal {
  enum class Verdict : uint8_t {
    kAccepted,
    kDeclined,     // By the replacement, at `line`.
    kUnchanged,    // The replacement is the same call again.
    kNewerOps,     // The program's versions cannot express it.
    kEntangled,    // The results cannot be computed at one place.
    kShared,       // The node `shared` is used elsewhere, so there would be more work.
    kMovesEffects  // A call with effects would be dropped, repeated or moved.
  };

  Verdict verdict = Verdict::kAccepted;
  Ids replaced = {};
  Ids replacements = {};
  // The live nodes that the pattern covers, `replaced` among them.
  Ids covered = {};
  Id first_new = 0;
  int32_t line = 0;
  Id shared = kNoNode;
  // How many of the uses of `shared` would go.
  uint32_t shared_uses = 0;
};

class Proposer {
 public:
  Proposer(Graph& graph, const Setting& setting, bool has_effects);

  // It is an error if the replacement fails, or has the wrong type.
  absl::StatusOr<Proposal> For(const Match& match);
  // For an item of a tuple that is written out.
  absl::StatusOr<Proposal> ForItem(Id item);
  // For a value that its maker answers for.
  absl::StatusOr<Proposal> ForValue(Id id, const Expr& value);

  // Must come before each Graph::Replace.
  void WillReplace(Id from, Id to);

  std::string Explain(const Proposal& proposal) const;

 private:
  absl::Status AddResults(const Expr& built, Proposal& proposal);
  void WriteInVersions(Proposal& proposal);
  Ref<Span> SpanOf(const Ids& replaced);
  absl::Status KeepEffects(Proposal& proposal);
  bool ChoosesFunction(const Proposal& proposal, const Ids& own);
  void WeighWork(Proposal& proposal);
  bool IsPaidFor(Id first_new, Ids dying);
  bool IsUnchanged(const Proposal& proposal, const Match& match);

  Graph& graph_;
  const Setting& setting_;
  // Only for a program that has any.
  std::optional<Effects> effects_;
};

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_PROPOSER_H_
