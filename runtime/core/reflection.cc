// The parts of reflection.h that treat storage as a whole: comparing, hashing, copying, destroying.

#include "opforge/core/reflection.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "opforge/core/hash.h"

namespace opforge {
namespace {

// Calls `visit` with the std::type_identity of the C++ type that stores a kind without parts.
template <typename Visitor>
auto VisitLeaf(ValueKind kind, const Visitor& visit) {
  switch (kind) {
    case ValueKind::kInt:
      return visit(std::type_identity<int64_t>());
    case ValueKind::kInt32:
    case ValueKind::kEnum:
      return visit(std::type_identity<int32_t>());
    case ValueKind::kFloat:
      return visit(std::type_identity<double>());
    case ValueKind::kBool:
      return visit(std::type_identity<bool>());
    case ValueKind::kDType:
      return visit(std::type_identity<DType>());
    case ValueKind::kStr:
    case ValueKind::kBytes:
      return visit(std::type_identity<std::string>());
    case ValueKind::kDim:
      return visit(std::type_identity<Dim>());
    case ValueKind::kTensor:
      return visit(std::type_identity<Tensor>());
    case ValueKind::kIndexMap:
      return visit(std::type_identity<IndexMap>());
    case ValueKind::kIntOrList:
      return visit(std::type_identity<IntOrList>());
    default:
      return visit(std::type_identity<Value::Map>());
  }
}

bool IsContainer(const ValueType& type) { return type.container != nullptr; }

}  // namespace

bool StoredEqual(const ValueType& type, const void* a, const void* b) {
  if (type.kind == ValueKind::kStruct) {
    return std::ranges::all_of(type.struct_type->fields, [&](const Field& field) {
      return StoredEqual(*field.type, FieldOf(a, field), FieldOf(b, field));
    });
  }
  if (IsContainer(type)) {
    const size_t size = SizeOf(type, a);
    if (size != SizeOf(type, b)) return false;
    if (size == 0) return true;
    const auto* x = static_cast<const char*>(ElementAt(type, a, 0));
    const auto* y = static_cast<const char*>(ElementAt(type, b, 0));
    const size_t step = type.element->size;
    if (type.element->kind == ValueKind::kInt) return std::memcmp(x, y, size * step) == 0;
    for (size_t at = 0; at < size * step; at += step) {
      if (!StoredEqual(*type.element, x + at, y + at)) return false;
    }
    return true;
  }
  return VisitLeaf(type.kind, [&]<typename T>(std::type_identity<T>) {
    if constexpr (std::is_same_v<T, double>) {
      return FloatBits(StoredAs<T>(a)) == FloatBits(StoredAs<T>(b));
    } else {
      return StoredAs<T>(a) == StoredAs<T>(b);
    }
  });
}

uint64_t HashStored(const ValueType& type, const void* data) {
  if (type.kind == ValueKind::kStruct) {
    uint64_t hash = HashBytes(type.struct_type->type_key);
    for (const Field& field : type.struct_type->fields) {
      hash = HashMix(hash, HashStored(*field.type, FieldOf(data, field)));
    }
    return hash;
  }
  if (IsContainer(type)) {
    const size_t size = SizeOf(type, data);
    uint64_t hash = size;
    for (size_t i = 0; i < size; ++i) {
      hash = HashMix(hash, HashStored(*type.element, ElementAt(type, data, i)));
    }
    return hash;
  }
  return VisitLeaf(type.kind, [&]<typename T>(std::type_identity<T>) -> uint64_t {
    if constexpr (std::is_same_v<T, double>) {
      return FloatBits(StoredAs<T>(data));
    } else if constexpr (std::is_scalar_v<T>) {
      return static_cast<uint64_t>(StoredAs<T>(data));
    } else if constexpr (std::is_same_v<T, std::string>) {
      return HashBytes(StoredAs<T>(data));
    } else {
      return ReadValue(type, data).Hash();
    }
  });
}

void CopyStored(const ValueType& type, const void* from, void* to) {
  if (type.kind == ValueKind::kStruct) {
    for (const Field& field : type.struct_type->fields) {
      CopyStored(*field.type, FieldOf(from, field), FieldOf(to, field));
    }
  } else if (IsContainer(type)) {
    const size_t size = SizeOf(type, from);
    Resize(type, to, size);
    for (size_t i = 0; i < size; ++i) {
      CopyStored(*type.element, ElementAt(type, from, i), ElementAt(type, to, i));
    }
  } else {
    VisitLeaf(type.kind,
              [&]<typename T>(std::type_identity<T>) { StoredAs<T>(to) = StoredAs<T>(from); });
  }
}

void DestroyStored(const ValueType& type, void* data) {
  if (type.kind == ValueKind::kStruct) {
    for (const Field& field : type.struct_type->fields) {
      DestroyStored(*field.type, FieldOf(data, field));
    }
  } else if (IsContainer(type)) {
    type.container->destroy(data);
  } else {
    VisitLeaf(type.kind,
              [&]<typename T>(std::type_identity<T>) { std::destroy_at(&StoredAs<T>(data)); });
  }
}

namespace {

void VisitDims(const ValueType& type, void* data, const Field& field,
               absl::FunctionRef<void(const Field&, Dim&)> visit) {
  if (type.kind == ValueKind::kDim) {
    visit(field, StoredAs<Dim>(data));
  } else if (type.kind == ValueKind::kStruct) {
    ForEachDim(*type.struct_type, data, visit);
  } else if (IsContainer(type) && type.element->kind >= ValueKind::kDim) {
    for (size_t i = 0; i < SizeOf(type, data); ++i) {
      VisitDims(*type.element, ElementAt(type, data, i), field, visit);
    }
  }
}

}  // namespace

void ForEachDim(const ValueType& type, void* data, absl::FunctionRef<void(Dim&)> visit) {
  VisitDims(type, data, {"", "", &type}, [&](const Field&, Dim& dim) { visit(dim); });
}

void ForEachDim(const AttrsType& type, void* data,
                absl::FunctionRef<void(const Field&, Dim&)> visit) {
  for (const Field& field : type.fields) VisitDims(*field.type, FieldOf(data, field), field, visit);
}

}  // namespace opforge
