// The types of expressions: tensors, tuples, sequences, optionals, functions and type variables.
//
//   OPFORGE_ASSIGN_OR_RETURN(Type type, TensorType::Make({n, 3}, DType::kFloat32));
//   if (const auto* tensor = type->As<TensorType>()) tensor->rank();  // 2
//   ToString(type);                                                   // "float32[n, 3]"
//
// A null Type is one that is not known yet. Types are immutable, and no deeper than kMaxTypeDepth,
// so code may recurse on them. Compare them with TypesEqual: == on a Ref is identity.

#ifndef OPFORGE_CORE_TYPE_H_
#define OPFORGE_CORE_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "opforge/core/dim.h"
#include "opforge/core/dtype.h"
#include "opforge/core/ref.h"
#include "opforge/core/status_fwd.h"

namespace opforge {

enum class TypeKind : uint8_t { kTensor, kTuple, kFunc, kVar, kUnranked, kSequence, kOptional };

class TypeNode : public RefCounted {
 public:
  TypeKind kind() const { return kind_; }

  // This type as a T, or null if it is of another kind.
  template <typename T>
  const T* As() const {
    return kind_ == T::kKind ? static_cast<const T*>(this) : nullptr;
  }

  // False for a tuple with a field that is still null, which only type relations meet.
  bool is_complete() const { return (flags_ & kIncomplete) == 0; }
  // True for a tensor whose dims are all numbers, and for a tuple of such types.
  bool is_static() const { return flags_ == 0; }
  // Whether a named dim or a type variable occurs in it.
  bool has_names() const { return (flags_ & kNamed) != 0; }
  bool has_generated_names() const { return (flags_ & kGenerated) != 0; }
  bool has_unknown_dims() const { return (flags_ & kUnknownDims) != 0; }

  static void Destroy(const TypeNode* type);

 protected:
  static constexpr uint8_t kIncomplete = 1, kDynamic = 2, kNamed = 4, kGenerated = 8,
                           kUnknownDims = 16;

  TypeNode(TypeKind kind, uint8_t flags) : kind_(kind), flags_(flags) {}
  ~TypeNode() = default;

 private:
  friend class CompoundType;

  TypeKind kind_;
  uint8_t flags_;
};

using Type = Ref<TypeNode>;

class alignas(Dim) TensorType final : public TypeNode {
 public:
  static constexpr TypeKind kKind = TypeKind::kTensor;

  // A dim that is certainly negative, or a rank above kMaxRank, is an error.
  static absl::StatusOr<Ref<TensorType>> Make(std::span<const Dim> shape, DType dtype);
  static absl::StatusOr<Ref<TensorType>> Make(std::span<const int64_t> shape, DType dtype);
  static absl::StatusOr<Ref<TensorType>> Make(std::initializer_list<Dim> shape, DType dtype);
  static const Ref<TensorType>& Scalar(DType dtype);

  DType dtype() const { return dtype_; }
  int rank() const { return rank_; }
  std::span<const Dim> shape() const { return {reinterpret_cast<const Dim*>(this + 1), rank_}; }

  // The shape as numbers. Requires is_static().
  std::span<const int64_t> extents() const {
    return {reinterpret_cast<const int64_t*>(this + 1), rank_};
  }

 private:
  TensorType(uint8_t flags, DType dtype, uint8_t rank)
      : TypeNode(kKind, flags), dtype_(dtype), rank_(rank) {}

  DType dtype_;
  uint8_t rank_;
};

// A tensor of which not even the rank is known. It is no TensorType, so code that reads a shape
// cannot take it for a scalar.
class UnrankedType final : public TypeNode {
 public:
  static constexpr TypeKind kKind = TypeKind::kUnranked;

  static Ref<UnrankedType> Make(DType dtype);
  DType dtype() const { return dtype_; }

 private:
  explicit UnrankedType(DType dtype) : TypeNode(kKind, kDynamic), dtype_(dtype) {}

  DType dtype_;
};

// The dtype of a tensor, whether or not it has a rank; nullopt for null and any other type.
std::optional<DType> DTypeOfTensor(const TypeNode* type);

// A type parameter of a function. Each one is distinct, whatever its name.
class TypeVar final : public TypeNode {
 public:
  static constexpr TypeKind kKind = TypeKind::kVar;

  static Ref<TypeVar> Make(std::string name);
  const std::string& name() const { return name_; }

 private:
  explicit TypeVar(std::string name) : TypeNode(kKind, kDynamic | kNamed), name_(std::move(name)) {}

  std::string name_;
};

// What the types that are made of other types share: a list of those, held to the limits.
class CompoundType : public TypeNode {
 public:
  // A tuple's fields; a function's argument types and then its result; or the one element.
  std::span<const Type> parts() const { return parts_; }

 protected:
  CompoundType(TypeKind kind, std::vector<Type> parts);
  ~CompoundType() = default;
  absl::Status CheckLimits() const;

 private:
  std::vector<Type> parts_;
  int depth_ = 1;
  int64_t size_ = 1;
};

class TupleType final : public CompoundType {
 public:
  static constexpr TypeKind kKind = TypeKind::kTuple;

  static absl::StatusOr<Ref<TupleType>> Make(std::vector<Type> fields);
  std::span<const Type> fields() const { return parts(); }

 private:
  explicit TupleType(std::vector<Type> fields) : CompoundType(kKind, std::move(fields)) {}
};

// Any number of tensors of one dtype, each of which has the type `element`.
class SequenceType final : public CompoundType {
 public:
  static constexpr TypeKind kKind = TypeKind::kSequence;

  static absl::StatusOr<Ref<SequenceType>> Make(Type element);
  const Type& element() const { return parts()[0]; }

 private:
  explicit SequenceType(Type element) : CompoundType(kKind, {std::move(element)}) {}
};

// A tensor or a sequence that may be missing.
class OptionalType final : public CompoundType {
 public:
  static constexpr TypeKind kKind = TypeKind::kOptional;

  static absl::StatusOr<Ref<OptionalType>> Make(Type element);
  const Type& element() const { return parts()[0]; }

 private:
  explicit OptionalType(Type element) : CompoundType(kKind, {std::move(element)}) {}
};

// Null unless `type` is a tuple, a sequence, an optional or a function.
const CompoundType* AsCompound(const TypeNode& type);

// A tuple, sequence or optional, as `kind` says, of these parts.
absl::StatusOr<Type> MakeContainerType(TypeKind kind, std::vector<Type> parts);

// Says that `args` must satisfy the type relation called `name`.
struct TypeConstraint {
  std::string name;
  std::vector<Type> args;
};

class FuncType final : public CompoundType {
 public:
  static constexpr TypeKind kKind = TypeKind::kFunc;

  // Only the type of an op has constraints. `local_names` are among its result_names.
  static absl::StatusOr<Ref<FuncType>> Make(std::vector<Type> arg_types, Type ret_type,
                                            std::vector<Ref<TypeVar>> type_params = {},
                                            std::vector<TypeConstraint> constraints = {},
                                            const std::vector<std::string>& local_names = {});

  std::span<const Type> arg_types() const { return parts().first(parts().size() - 1); }
  const Type& ret_type() const { return parts().back(); }
  std::span<const Ref<TypeVar>> type_params() const { return type_params_; }
  std::span<const TypeConstraint> type_constraints() const { return constraints_; }
  // The names in the result that stand for another size in each call, in the order in which they
  // appear: those that the function binds itself, and all generated ones that no argument has.
  const std::vector<std::string>& result_names() const { return result_names_; }

 private:
  explicit FuncType(std::vector<Type> parts) : CompoundType(kKind, std::move(parts)) {}

  std::vector<Ref<TypeVar>> type_params_;
  std::vector<TypeConstraint> constraints_;
  std::vector<std::string> result_names_;
};

// Type variables of one type, each with the one of another type that it counts as equal to.
using TypeVarPairs = std::vector<std::pair<const TypeVar*, const TypeVar*>>;

// Equality of structure, up to the names of type parameters and of result_names. Either type may be
// null.
bool TypesEqual(const TypeNode* a, const TypeNode* b, const TypeVarPairs& paired = {});
inline bool TypesEqual(const Type& a, const Type& b) { return TypesEqual(a.get(), b.get()); }
uint64_t HashType(const TypeNode* type);

// "float32[n, 3, None]", "(int8[], bool[2])", "Sequence[float32[...]]" or "fn<T>(T) -> T". A null
// type is "?".
std::string ToString(const TypeNode* type);
inline std::string ToString(const Type& type) { return ToString(type.get()); }
// The types, with commas between them.
std::string ListToString(std::span<const Type> types);

}  // namespace opforge

#endif  // OPFORGE_CORE_TYPE_H_
