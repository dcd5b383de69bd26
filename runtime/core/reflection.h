// Operations on the storage of a field, given only its ValueType.
//
// A format or a language binding switches on ValueType::kind and uses the C++ type that
// "opforge/core/descriptor.h" gives for it:
//
//   case ValueKind::kInt: return Write(StoredAs<int64_t>(data));
//   case ValueKind::kList:
//     for (size_t i = 0; i < SizeOf(type, data); ++i) {
//       Write(*type.element, ElementAt(type, data, i));
//     }
//
// Code that need not be as fast can go through ReadValue and WriteValue instead.

#ifndef OPFORGE_CORE_REFLECTION_H_
#define OPFORGE_CORE_REFLECTION_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/value.h"

namespace opforge {

template <typename T>
const T& StoredAs(const void* data) {
  return *static_cast<const T*>(data);
}
template <typename T>
T& StoredAs(void* data) {
  return *static_cast<T*>(data);
}

inline const void* FieldOf(const void* struct_data, const Field& field) {
  return static_cast<const char*>(struct_data) + field.offset;
}
inline void* FieldOf(void* struct_data, const Field& field) {
  return static_cast<char*>(struct_data) + field.offset;
}

// For a list, or an optional as a list of zero or one elements.
inline size_t SizeOf(const ValueType& type, const void* data) { return type.container->size(data); }
inline void Resize(const ValueType& type, void* data, size_t size) {
  type.container->resize(data, size);
}
inline void* ElementAt(const ValueType& type, void* data, size_t index) {
  return static_cast<char*>(type.container->data(data)) + index * type.element->size;
}
inline const void* ElementAt(const ValueType& type, const void* data, size_t index) {
  return ElementAt(type, const_cast<void*>(data), index);
}

// What is left of `type` inside all its lists and optionals.
inline const ValueType& Innermost(const ValueType& type) {
  const ValueType* inner = &type;
  while (inner->element != nullptr) inner = inner->element;
  return *inner;
}

// The type as a schema writes it, such as "list[int] | None".
std::string NameOf(const ValueType& type);

// The index of the enum's choice, or an error that lists the choices.
absl::StatusOr<int32_t> ChoiceIndex(const ValueType& type, std::string_view name);

// A nested struct is read as Attrs. A dim that is a number is read as an integer.
Value ReadValue(const ValueType& type, const void* data);

// Converts where nothing is lost: an integer to a float or a dim; 0 and 1 to a bool; a string to a
// choice, a dtype, a dim or an index map; a map to a struct. Bounds are left to CheckField.
// The message of an error starts with "must be", for the caller to put the field's name in front.
absl::Status WriteValue(const ValueType& type, const Value& value, void* data);

// Checks bounds, lengths, UTF-8 and nested structs. The message starts with the field's name.
absl::Status CheckField(const Field& field, const void* data);

// Checks every field and then the struct's `check`. The message starts with the struct's name.
absl::Status CheckStruct(const AttrsType& type, const void* data);

bool StoredEqual(const ValueType& type, const void* a, const void* b);
uint64_t HashStored(const ValueType& type, const void* data);
void CopyStored(const ValueType& type, const void* from, void* to);
void DestroyStored(const ValueType& type, void* data);

// The ValueType of a whole struct.
constexpr ValueType StructOf(const AttrsType& type) {
  return {.kind = ValueKind::kStruct, .size = type.size, .struct_type = &type};
}

// Calls `visit` on each dim in the storage, however deep in lists and structs it lies.
void ForEachDim(const ValueType& type, void* data, absl::FunctionRef<void(Dim&)> visit);
// The same for the storage of a struct. `visit` also gets the innermost field that holds the dim.
void ForEachDim(const AttrsType& type, void* data,
                absl::FunctionRef<void(const Field&, Dim&)> visit);

}  // namespace opforge

#endif  // OPFORGE_CORE_REFLECTION_H_
