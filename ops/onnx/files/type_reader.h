// Reading the types that an ONNX file declares.

#ifndef OPFORGE_OPS_ONNX_FILES_TYPE_READER_H_
#define OPFORGE_OPS_ONNX_FILES_TYPE_READER_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/type.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

using Dimension = onnx_TensorShapeProto_Dimension;

// Null for a type that is missing, or that programs lack, such as a map. Inside a sequence or an
// optional, a dim is a number or unknown: its name need not mean one size there.
absl::StatusOr<Type> ReadType(const onnx_TypeProto* proto,
                              absl::FunctionRef<Dim(std::string_view text, size_t axis)> named);

// The sizes that the inputs of a model name. A dim there may be any text, or none.
class InputSizes {
 public:
  InputSizes() = default;
  // The texts in `opaque` become names even if they read as expressions.
  InputSizes(std::span<const onnx_ValueInfoProto* const> inputs,
             std::span<const std::string> opaque);

  // Every dim that is no number gets a name, or is an expression over the names of others.
  absl::StatusOr<Type> OfInput(const onnx_ValueInfoProto* input);
  // For any other value. A dim that the inputs do not determine is unknown.
  absl::StatusOr<Type> OfValue(const onnx_ValueInfoProto* value) const;

  // For each name that is not the file's own: the file's text, which is empty if it gave none.
  const Value::Map& spellings() const { return spellings_; }

 private:
  Dim Expression(std::string_view text) const;
  Dim Invent(std::string_view wanted, std::string_view text);

  DimNames names_;
  absl::flat_hash_map<std::string, Dim> by_text_;
  Value::Map spellings_;
};

// `inferred`, with what it leaves open taken from `declared`. Either may be null, and a declared
// type that contradicts the other is stale and ignored. With `sizes`, a number also replaces a name
// that stands for a size which depends on the data.
absl::StatusOr<Type> FillIn(const Type& inferred, const Type& declared, bool sizes);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_TYPE_READER_H_
