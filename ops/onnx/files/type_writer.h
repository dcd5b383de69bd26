// Writing types into an ONNX file.

#ifndef OPFORGE_OPS_ONNX_FILES_TYPE_WRITER_H_
#define OPFORGE_OPS_ONNX_FILES_TYPE_WRITER_H_

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/type.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

class TypeWriter {
 public:
  // `spellings` is InputSizes::spellings, or null.
  TypeWriter(Arena& arena, const Value::Map* spellings) : arena_(arena), spellings_(spellings) {}

  // Writes `type` over what `proto` declared, which stays wherever it says the same or more.
  void Update(const TypeNode& type, onnx_TypeProto* proto);

  // A message for `type`. Equal types share one, so it must not be changed.
  onnx_TypeProto* Shared(const Type& type);

 private:
  struct Spelling {
    std::string_view text;
    // Whether it depends on the data, or is an input's dim to which the file gave no name.
    bool is_invented;
  };
  struct Hash {
    size_t operator()(const Dim& dim) const { return dim.Hash(); }
    size_t operator()(const Type& type) const { return HashType(type.get()); }
  };
  struct Equal {
    bool operator()(const Type& a, const Type& b) const { return TypesEqual(a, b); }
  };

  void Update(const Dim& dim, onnx_TensorShapeProto_Dimension* proto, bool was_declared);
  Spelling Spell(const Dim& dim);

  Arena& arena_;
  const Value::Map* spellings_;
  // Generated names are numbered anew, so that a file does not depend on what ran before.
  DimBindings renumbered_;
  absl::flat_hash_map<Dim, Spelling, Hash> spelt_;
  absl::flat_hash_map<Type, onnx_TypeProto*, Hash, Equal> shared_;
};

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_TYPE_WRITER_H_
