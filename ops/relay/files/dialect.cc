#include "ops/relay/files/dialect.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/json_document.h"
#include "ops/relay/files/conventions.h"
#include "ops/relay/files/history.h"
#include "ops/relay/files/reader.h"

namespace opforge::files {
namespace {

class RelayDialect final : public TextDialect {
 public:
  absl::Status Read(std::string_view section) {
    OPFORGE_ASSIGN_OR_RETURN(document_, JsonDocument::Parse(section));
    OPFORGE_ASSIGN_OR_RETURN(RelayGraph parsed, RelayGraph::Make(*document_));
    reader_ = std::make_unique<RelayReader>(std::move(parsed));
    RelayGraph& graph = reader_->graph();
    release_ = graph.release();
    OPFORGE_ASSIGN_OR_RETURN(const auto entries, graph.Entries(graph.root()));
    for (const auto& [kind, list] : entries) {
      OPFORGE_ASSIGN_OR_RETURN(nodes_[kind], graph.Items(list));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Expr> ExprAt(Reference reference) override {
    OPFORGE_ASSIGN_OR_RETURN(const Id id, Find(reference));
    return reader_->ExprOf(id);
  }
  absl::StatusOr<Type> TypeAt(Reference reference) override {
    OPFORGE_ASSIGN_OR_RETURN(const Id id, Find(reference));
    return reader_->types().TypeOf(id);
  }
  absl::StatusOr<Dim> DimAt(Reference reference) override {
    OPFORGE_ASSIGN_OR_RETURN(const Id id, Find(reference));
    return reader_->types().DimOf(id);
  }
  absl::StatusOr<Value> ValueAt(Reference reference) override {
    OPFORGE_ASSIGN_OR_RETURN(const Id id, Find(reference));
    return reader_->values().ValueOf(id);
  }
  absl::StatusOr<Attrs> CallAttrsAt(Reference reference, const Op& op) override {
    OPFORGE_ASSIGN_OR_RETURN(const Id id, Find(reference));
    return reader_->values().CallAttrsOf(id, op);
  }

  std::optional<std::string_view> OpFor(std::string_view name) const override {
    return ChangedOp(name, release_.value_or(kOldestRelease), /*in_text=*/true);
  }

  absl::StatusOr<Expr> MakeCall(const SpeltCall& spelt) override {
    SavedCall call{.op = spelt.name,
                   .args = {spelt.args.begin(), spelt.args.end()},
                   .fields = spelt.fields,
                   .has_every_field = spelt.stored_attrs.has_value(),
                   .release = release_.value_or(kNewestRelease)};
    if (spelt.stored_attrs) {
      absl::StatusOr<Value::Map> fields = SavedFieldsAt(*spelt.stored_attrs, *spelt.op);
      if (!fields.ok()) return AtSpan(fields.status(), spelt.span);
      call.fields = *std::move(fields);
    }
    absl::StatusOr<Expr> today = MakeTodaysCall(call, spelt.span);
    if (release_ || !spelt.noted_type) return today;

    // A text without metadata does not give its release, but a type that TVM noted may.
    const auto fits = [&](const absl::StatusOr<Expr>& made) {
      return made.ok() && TypesEqual((*made)->checked_type(), spelt.noted_type);
    };
    call.release = kOldestRelease;
    if (fits(today) || !fits(MakeTodaysCall(std::move(call), spelt.span))) return today;
    release_ = kOldestRelease;
    return absl::AbortedError("the text is from an older release");
  }

  std::optional<std::string_view> FirstOwnType(
      std::span<const std::string_view> names) const override {
    return files::FirstOwnType(names);
  }

 private:
  using Id = RelayGraph::Id;

  absl::StatusOr<Id> Find(Reference reference) const {
    const auto at = nodes_.find(reference.kind);
    const size_t count = at != nodes_.end() ? at->second.size() : 0;
    if (std::cmp_less(reference.index, count)) return at->second[reference.index];
    return ValueError("index ", reference.index, " is out of range: the metadata has ", count,
                      " of ", Quoted(reference.kind));
  }

  absl::StatusOr<Value::Map> SavedFieldsAt(Reference reference, const Op& op) {
    OPFORGE_ASSIGN_OR_RETURN(const Id id, Find(reference));
    return reader_->values().SavedFieldsOf(id, op);
  }

  std::optional<int> release_;
  std::optional<JsonDocument> document_;
  std::unique_ptr<RelayReader> reader_;
  absl::flat_hash_map<std::string, std::vector<Id>> nodes_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TextDialect>> MakeRelayDialect(std::string_view section) {
  auto dialect = std::make_unique<RelayDialect>();
  if (!section.empty()) OPFORGE_RETURN_IF_ERROR(dialect->Read(section));
  return dialect;
}

}  // namespace opforge::files
