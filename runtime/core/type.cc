#include "opforge/core/type.h"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <ranges>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_join.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/errors.h"
#include "opforge/core/hash.h"
#include "opforge/core/limits.h"
#include "opforge/core/type_dims.h"

namespace opforge {
namespace {

bool AllEqual(std::span<const Type> a, std::span<const Type> b, const TypeVarPairs& paired) {
  return std::ranges::equal(
      a, b, [&](const Type& x, const Type& y) { return TypesEqual(x.get(), y.get(), paired); });
}

std::vector<std::string> FindResultNames(const FuncType& type,
                                         const std::vector<std::string>& local) {
  std::vector<std::string> found;
  if (local.empty() && !type.ret_type()->has_generated_names()) return found;
  DimNames seen;
  for (const Type& arg : type.arg_types()) CollectDimNames(arg, seen);
  ForEachDim(type.ret_type(), [&](const Dim& dim) {
    DimNames names;
    dims::CollectNames(dim, names);
    for (const std::string& name : names) {
      const bool is_own = IsGeneratedName(name) || std::ranges::find(local, name) != local.end();
      if (is_own && seen.insert(name).second) found.push_back(name);
    }
  });
  return found;
}

// The result of `b`, with the result_names of `a` in place of its own. Null if they do not pair.
Type ResultAsIn(const FuncType& a, const FuncType& b) {
  if (a.result_names() == b.result_names()) return b.ret_type();
  if (a.result_names().size() != b.result_names().size()) return nullptr;
  DimBindings renamed;
  for (size_t i = 0; i < a.result_names().size(); ++i) {
    renamed.emplace(b.result_names()[i], *Dim::Named(a.result_names()[i]));
  }
  return MapDims(b.ret_type(), [&](const Dim& dim) { return dims::Substitute(dim, renamed); })
      .value_or(nullptr);
}

bool FuncTypesEqual(const FuncType& a, const FuncType& b, TypeVarPairs paired) {
  if (a.type_params().size() != b.type_params().size()) return false;
  for (size_t i = 0; i < a.type_params().size(); ++i) {
    paired.emplace_back(a.type_params()[i].get(), b.type_params()[i].get());
  }
  return AllEqual(a.arg_types(), b.arg_types(), paired) &&
         TypesEqual(a.ret_type().get(), ResultAsIn(a, b).get(), paired) &&
         std::ranges::equal(a.type_constraints(), b.type_constraints(),
                            [&](const TypeConstraint& x, const TypeConstraint& y) {
                              return x.name == y.name && AllEqual(x.args, y.args, paired);
                            });
}

}  // namespace

void TypeNode::Destroy(const TypeNode* type) {
  switch (type->kind()) {
    case TypeKind::kTensor:
      if (!type->is_static()) std::ranges::destroy(type->As<TensorType>()->shape());
      ::operator delete(const_cast<TypeNode*>(type));
      return;
    case TypeKind::kTuple:
      delete type->As<TupleType>();
      return;
    case TypeKind::kFunc:
      delete type->As<FuncType>();
      return;
    case TypeKind::kVar:
      delete type->As<TypeVar>();
      return;
    case TypeKind::kUnranked:
      delete type->As<UnrankedType>();
      return;
    case TypeKind::kSequence:
      delete type->As<SequenceType>();
      return;
    case TypeKind::kOptional:
      delete type->As<OptionalType>();
      return;
  }
}

const CompoundType* AsCompound(const TypeNode& type) {
  const bool is_leaf = type.kind() == TypeKind::kVar || DTypeOfTensor(&type);
  return is_leaf ? nullptr : static_cast<const CompoundType*>(&type);
}

std::optional<DType> DTypeOfTensor(const TypeNode* type) {
  if (type == nullptr) return std::nullopt;
  if (const auto* tensor = type->As<TensorType>()) return tensor->dtype();
  if (const auto* tensor = type->As<UnrankedType>()) return tensor->dtype();
  return std::nullopt;
}

absl::StatusOr<Ref<TensorType>> TensorType::Make(std::span<const Dim> shape, DType dtype) {
  if (shape.size() > kMaxRank) {
    return ValueError("a tensor has at most ", kMaxRank, " dimensions, not ", shape.size());
  }
  if (static_cast<int>(dtype) >= kNumDTypes) return ValueError("the dtype is not a valid one");
  uint8_t flags = 0;
  for (const Dim& dim : shape) {
    if (dim.bits() >= 0) continue;
    if (dims::Less(dim, 0) == Truth::kTrue) {
      return ValueError("a dimension cannot be negative, as it is in [", absl::StrJoin(shape, ", "),
                        "]");
    }
    flags |= kDynamic | (dim.is_unknown() ? kUnknownDims : kNamed);
    if (dims::HasGeneratedName(dim)) flags |= kGenerated;
  }
  auto* type = new (::operator new(sizeof(TensorType) + shape.size_bytes()))
      TensorType(flags, dtype, static_cast<uint8_t>(shape.size()));
  std::uninitialized_copy(shape.begin(), shape.end(), reinterpret_cast<Dim*>(type + 1));
  return Ref<TensorType>::Adopt(type);
}

absl::StatusOr<Ref<TensorType>> TensorType::Make(std::span<const int64_t> shape, DType dtype) {
  const absl::InlinedVector<Dim, 8> dims(shape.begin(), shape.end());
  return Make(std::span<const Dim>(dims), dtype);
}

absl::StatusOr<Ref<TensorType>> TensorType::Make(std::initializer_list<Dim> shape, DType dtype) {
  return Make(std::span<const Dim>(shape), dtype);
}

const Ref<TensorType>& TensorType::Scalar(DType dtype) {
  static const auto* const scalars = [] {
    auto* types = new std::array<Ref<TensorType>, kNumDTypes>;
    for (int i = 0; i < kNumDTypes; ++i) (*types)[i] = *Make({}, static_cast<DType>(i));
    return types;
  }();
  return (*scalars)[static_cast<int>(dtype)];
}

Ref<UnrankedType> UnrankedType::Make(DType dtype) {
  return Ref<UnrankedType>::Adopt(new UnrankedType(dtype));
}

Ref<TypeVar> TypeVar::Make(std::string name) {
  return Ref<TypeVar>::Adopt(new TypeVar(std::move(name)));
}

CompoundType::CompoundType(TypeKind kind, std::vector<Type> parts)
    : TypeNode(kind, kind == TypeKind::kTuple ? 0 : kDynamic), parts_(std::move(parts)) {
  for (const Type& part : parts_) {
    flags_ |= part ? part->flags_ : kIncomplete;
    const CompoundType* compound = part ? AsCompound(*part) : nullptr;
    size_ += compound != nullptr ? compound->size_ : 1;
    if (compound != nullptr) depth_ = std::max(depth_, compound->depth_ + 1);
  }
}

absl::Status CompoundType::CheckLimits() const {
  if (depth_ > kMaxTypeDepth) return ValueError("types nest at most ", kMaxTypeDepth, " deep");
  if (size_ > kMaxTypeSize) return ValueError("a type has at most ", kMaxTypeSize, " parts");
  return absl::OkStatus();
}

absl::StatusOr<Ref<TupleType>> TupleType::Make(std::vector<Type> fields) {
  auto type = Ref<TupleType>::Adopt(new TupleType(std::move(fields)));
  OPFORGE_RETURN_IF_ERROR(type->CheckLimits());
  return type;
}

absl::StatusOr<Ref<SequenceType>> SequenceType::Make(Type element) {
  if (!DTypeOfTensor(element.get())) {
    return ValueError("a sequence holds tensors, not ", ToString(element));
  }
  return Ref<SequenceType>::Adopt(new SequenceType(std::move(element)));
}

absl::StatusOr<Ref<OptionalType>> OptionalType::Make(Type element) {
  if (!DTypeOfTensor(element.get()) && !(element && element->kind() == TypeKind::kSequence)) {
    return ValueError("an optional holds a tensor or a sequence, not ", ToString(element));
  }
  return Ref<OptionalType>::Adopt(new OptionalType(std::move(element)));
}

absl::StatusOr<Type> MakeContainerType(TypeKind kind, std::vector<Type> parts) {
  if (kind == TypeKind::kSequence) return SequenceType::Make(std::move(parts.at(0)));
  if (kind == TypeKind::kOptional) return OptionalType::Make(std::move(parts.at(0)));
  return TupleType::Make(std::move(parts));
}

absl::StatusOr<Ref<FuncType>> FuncType::Make(std::vector<Type> arg_types, Type ret_type,
                                             std::vector<Ref<TypeVar>> type_params,
                                             std::vector<TypeConstraint> constraints,
                                             const std::vector<std::string>& local_names) {
  arg_types.push_back(std::move(ret_type));
  auto* function = new FuncType(std::move(arg_types));
  function->type_params_ = std::move(type_params);
  function->constraints_ = std::move(constraints);
  auto type = Ref<FuncType>::Adopt(function);
  if (!type->is_complete() || std::ranges::any_of(type->type_params(), std::logical_not())) {
    return ValueError("a function type needs the type of each argument and of the result");
  }
  OPFORGE_RETURN_IF_ERROR(type->CheckLimits());
  function->result_names_ = FindResultNames(*type, local_names);
  return type;
}

bool TypesEqual(const TypeNode* a, const TypeNode* b, const TypeVarPairs& paired) {
  if (a == nullptr || b == nullptr) return a == b;
  if (a == b && (paired.empty() || !a->has_names())) return true;
  if (a->kind() != b->kind()) return false;
  switch (a->kind()) {
    case TypeKind::kTensor:
      return a->As<TensorType>()->dtype() == b->As<TensorType>()->dtype() &&
             std::ranges::equal(a->As<TensorType>()->shape(), b->As<TensorType>()->shape());
    case TypeKind::kUnranked:
      return DTypeOfTensor(a) == DTypeOfTensor(b);
    case TypeKind::kTuple:
    case TypeKind::kSequence:
    case TypeKind::kOptional:
      return AllEqual(AsCompound(*a)->parts(), AsCompound(*b)->parts(), paired);
    case TypeKind::kFunc:
      return FuncTypesEqual(*a->As<FuncType>(), *b->As<FuncType>(), paired);
    case TypeKind::kVar:
      for (const auto& [left, right] : std::views::reverse(paired)) {
        if (left == a || right == b) return left == a && right == b;
      }
      break;
  }
  return a == b;
}

uint64_t HashType(const TypeNode* type) {
  if (type == nullptr) return 0;
  uint64_t hash = HashMix(1, static_cast<uint64_t>(type->kind()));
  if (const auto* tensor = type->As<TensorType>()) {
    hash = HashMix(hash, static_cast<uint64_t>(tensor->dtype()));
    for (const Dim& dim : tensor->shape()) hash = HashMix(hash, dim.Hash());
  } else if (const auto* unranked = type->As<UnrankedType>()) {
    hash = HashMix(hash, static_cast<uint64_t>(unranked->dtype()));
  } else if (const CompoundType* compound = AsCompound(*type)) {
    const auto* function = type->As<FuncType>();
    const bool is_spelt = function == nullptr || function->result_names().empty();
    for (const Type& part : is_spelt ? compound->parts() : function->arg_types())
      hash = HashMix(hash, HashType(part.get()));
  }
  return hash;
}

std::string ListToString(std::span<const Type> types) {
  return absl::StrJoin(types, ", ",
                       [](std::string* out, const Type& type) { out->append(ToString(type)); });
}

std::string ToString(const TypeNode* type) {
  if (type == nullptr) return "?";
  if (const auto* tensor = type->As<TensorType>()) {
    return absl::StrCat(tensor->dtype(), "[", absl::StrJoin(tensor->shape(), ", "), "]");
  }
  if (const auto* tuple = type->As<TupleType>()) {
    return absl::StrCat("(", ListToString(tuple->fields()),
                        tuple->fields().size() == 1 ? ",)" : ")");
  }
  if (const auto* tensor = type->As<UnrankedType>()) return absl::StrCat(tensor->dtype(), "[...]");
  if (const auto* sequence = type->As<SequenceType>()) {
    return absl::StrCat("Sequence[", ToString(sequence->element()), "]");
  }
  if (const auto* optional = type->As<OptionalType>()) {
    return absl::StrCat("Optional[", ToString(optional->element()), "]");
  }
  if (const auto* variable = type->As<TypeVar>()) return variable->name();
  const FuncType& function = *type->As<FuncType>();
  std::string text = "fn";
  if (!function.type_params().empty()) {
    const std::vector<Type> params(function.type_params().begin(), function.type_params().end());
    absl::StrAppend(&text, "<", ListToString(params), ">");
  }
  absl::StrAppend(&text, "(", ListToString(function.arg_types()), ") -> ",
                  ToString(function.ret_type()));
  for (const TypeConstraint& constraint : function.type_constraints()) {
    absl::StrAppend(&text, " where ", constraint.name, "(", ListToString(constraint.args), ")");
  }
  return text;
}

}  // namespace opforge
