// Prints types, and gives each type variable a label of its own.

#ifndef OPFORGE_FILES_TEXT_TYPE_PRINTER_H_
#define OPFORGE_FILES_TEXT_TYPE_PRINTER_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/type.h"

namespace opforge::files {

// Spells names so that no two variables look alike: `x`, then `"x"#2`.
class Labels {
 public:
  // `is_plain` says whether the name can do without quotes.
  std::string Add(std::string_view name, bool is_plain);

 private:
  absl::flat_hash_map<std::string_view, size_t> counts_;
};

class TypePrinter {
 public:
  explicit TypePrinter(std::string& out) : out_(out) {}

  void Print(const TypeNode& type);
  // Prints "[A, B]", or nothing if there are none.
  void PrintParams(std::span<const Ref<TypeVar>> params);

  // Prints " /* ty=... */". It declares nothing, and cuts a long type short.
  void PrintComment(const TypeNode& type);

  // Forgets the type variables so far, so that their names can be used again.
  void StartOver();

  // Whether it has met the type of an op, whose constraint has no spelling.
  bool met_constraints() const { return met_constraints_; }

 private:
  bool in_comment() const { return comment_end_ != 0; }
  // Comments number generated names from 0, so that equal programs print alike.
  Dim AsShown(const Dim& dim);
  void PrintTensor(const TensorType& type);
  void PrintList(std::span<const Type> types);
  // Puts `if_new` or `if_known` in front of the label.
  void PrintVar(const TypeVar& var, std::string_view if_new, std::string_view if_known);

  std::string& out_;
  DimBindings shown_;
  Labels names_;
  absl::flat_hash_map<const TypeVar*, std::string> labels_;
  // The size of the output at which the comment that is being printed is cut short, or 0.
  size_t comment_end_ = 0;
  bool met_constraints_ = false;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_TYPE_PRINTER_H_
