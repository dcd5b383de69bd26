// Span: the place in a text, or the node of a model, that an expression came from.

#ifndef OPFORGE_IR_SPAN_H_
#define OPFORGE_IR_SPAN_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "opforge/core/attrs.h"
#include "opforge/core/ref.h"
#include "opforge/core/status_fwd.h"

namespace opforge {

// A file, or a layer of a model, that spans point into. With its text, errors show the line.
struct Source : RefCounted {
  static Ref<Source> Make(std::string name, std::string text = "");
  static void Destroy(const Source* source) { delete source; }

  std::string name;
  std::string text;
};

// What a model file says about a node beside its meaning, kept so that it can be written back.
struct Label {
  std::string name = {};
  // The names of the node's results, in order. An empty one is a result that has none.
  std::vector<std::string> results = {};
  // A DictAttrs, or null.
  Attrs metadata = {};

  friend bool operator==(const Label&, const Label&) = default;
};

// Lines and columns count from 1, columns in bytes, and 0 means not known.
struct Span : RefCounted {
  static Ref<Span> Make(Ref<Source> source, int32_t line, int32_t column, int32_t end_line = 0,
                        int32_t end_column = 0);
  // The place of `span`, which may be null, with this label.
  static Ref<Span> WithLabel(const Ref<Span>& span, Label label);
  static void Destroy(const Span* span) { delete span; }

  // "name:line:column", and then "node 'name'" if it has a label.
  std::string ToString() const;
  // A newline, the line of text, and a caret under the column. Empty if the source has no text.
  std::string Excerpt() const;

  int32_t line = 0;
  int32_t column = 0;
  int32_t end_line = 0;
  int32_t end_column = 0;
  Ref<Source> source;                  // Never null.
  std::unique_ptr<const Label> label;  // Null if it has none.
};

// Returns `status` with the place in front of its message and the excerpt behind. `span` may be
// null.
absl::Status AtSpan(const absl::Status& status, const Ref<Span>& span);

}  // namespace opforge

#endif  // OPFORGE_IR_SPAN_H_
