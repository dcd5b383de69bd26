// Tensors and tuples as a rule sees them. Reading one that has no type yet ends the run, to be
// started again when it has.

#ifndef OPFORGE_RULE_TENSORS_H_
#define OPFORGE_RULE_TENSORS_H_

#include <cstdint>

#include "opforge/core/dtype.h"
#include "opforge/rule/values.h"

namespace opforge {
class ExprNode;
class IndexMap;
class Tensor;
class TypeNode;
}  // namespace opforge

namespace opforge::rule {

struct Operand {
  enum class Form : uint8_t { kTensor, kUnranked, kTuple, kUntyped, kOther };

  Form form;
  DType dtype = {};
  bool has_fields = false;
  // Whether it is an optional input that the call leaves out.
  bool is_omitted = false;
  // Whether its rank is unknown, and `shape` stands in for it.
  bool has_stand_in = false;
  // Its place among the inputs or among the fields of `parent`, or -1 for what the rule made.
  int32_t index = -1;
  List<Dim> shape = {};
  // Null if it has none, or if the rule made it and nothing has needed the node yet.
  const TypeNode* type = nullptr;
  Operand* parent = nullptr;
  List<Tensor> fields = {};
  const opforge::Tensor* constant = nullptr;
  const ExprNode* expr = nullptr;
};

// Nearly every rule calls these, so they are out of line. A rule gets a stand-in for the shape of a
// tensor whose rank is unknown.
const Operand& Read(Tensor tensor);
List<Dim> Shape(Tensor tensor);
Int Rank(Tensor tensor);
DType DTypeOf(Tensor tensor);
bool HasRank(Tensor tensor);

// A dim that is certainly negative, or a rank above kMaxRank, is an error.
Tensor MakeTensor(List<Dim> shape, DType dtype);
// None is an unknown rank.
Tensor MakeTensor(Optional<List<Dim>> shape, DType dtype);
Tensor Pack(List<Tensor> fields);

bool IsTensor(Tensor operand);
List<Tensor> Fields(Tensor tuple);
Truth Equal(Tensor a, Tensor b);

bool HasType(Tensor operand);
// Unifies the type of `operand` with `type`. What it learns shows in later reads of `operand`.
void Expect(Tensor operand, Tensor type);

// The elements of a constant, or of any input under evaluation.
bool IsConstant(Tensor tensor);
Optional<List<Int>> IntValue(Tensor tensor);
Optional<List<double>> FloatValue(Tensor tensor);

inline Int Bits(DType dtype) { return BitsOf(dtype); }
Str Kind(DType dtype);
DType ToDType(Str name);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_TENSORS_H_
