// The parts of reflection.h that convert between storage and Values.

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"

namespace opforge {
namespace {

absl::Status WrongKind(const ValueType& type, const Value& value) {
  return WrongKindError("must be ", NameOf(type), ", not ", value.ToString());
}

template <typename T>
absl::Status Store(T value, void* data) {
  StoredAs<T>(data) = std::move(value);
  return absl::OkStatus();
}

// Stores a T, or a string that `parse` turns into one.
template <typename T>
absl::Status StoreOrParse(const ValueType& type, const Value& value, void* data,
                          absl::StatusOr<T> (*parse)(std::string_view)) {
  if (const T* exact = value.As<T>()) return Store(*exact, data);
  const auto* text = value.As<std::string>();
  if (text == nullptr) return WrongKind(type, value);
  absl::StatusOr<T> parsed = parse(*text);
  if (!parsed.ok()) return Annotate(parsed.status(), absl::StrCat("must be ", NameOf(type), ": "));
  return Store(*std::move(parsed), data);
}

absl::Status WriteInteger(const ValueType& type, int64_t number, void* data) {
  switch (type.kind) {
    case ValueKind::kInt:
      return Store(number, data);
    case ValueKind::kInt32:
      if (std::in_range<int32_t>(number)) return Store(static_cast<int32_t>(number), data);
      return ValueError("must be from ", INT32_MIN, " to ", INT32_MAX, ", not ", number);
    case ValueKind::kFloat:
      if (static_cast<__int128_t>(static_cast<double>(number)) == number) {
        return Store(static_cast<double>(number), data);
      }
      return ValueError("must be a float, and none is exactly ", number);
    case ValueKind::kBool:
      if (number == 0 || number == 1) return Store(number == 1, data);
      break;
    case ValueKind::kDim:
      return Store(Dim(number), data);
    case ValueKind::kIntOrList:
      return Store(IntOrList(number), data);
    case ValueKind::kList:
      if (type.from_int > 0) return WriteValue(type, Value::List(type.from_int, number), data);
      break;
    default:
      break;
  }
  return WrongKind(type, number);
}

absl::Status WriteList(const ValueType& type, const Value::List& items, void* data) {
  Resize(type, data, items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const absl::Status status = WriteValue(*type.element, items[i], ElementAt(type, data, i));
    if (!status.ok()) return Annotate(status, "", absl::StrCat(" (at index ", i, ")"));
  }
  return absl::OkStatus();
}

absl::Status WriteStruct(const ValueType& type, const Value& value, void* data) {
  if (const auto* fields = value.As<Value::Map>()) {
    const absl::StatusOr<Attrs> made = Attrs::Make(*type.struct_type, *fields);
    if (!made.ok()) return Annotate(made.status(), "must be valid: ");
    return WriteStruct(type, *made, data);
  }
  const auto* attrs = value.As<Attrs>();
  if (attrs == nullptr || !*attrs || &attrs->type() != type.struct_type) {
    return WrongKind(type, value);
  }
  CopyStored(type, attrs->data(), data);
  return absl::OkStatus();
}

template <typename T>
absl::Status StoreExactly(const ValueType& type, const Value& value, void* data) {
  const T* exact = value.As<T>();
  return exact != nullptr ? Store(*exact, data) : WrongKind(type, value);
}

}  // namespace

std::string NameOf(const ValueType& type) {
  switch (type.kind) {
    case ValueKind::kStruct:
      return std::string(NameOf(*type.struct_type));
    case ValueKind::kList:
      return absl::StrCat("list[", NameOf(*type.element), "]");
    case ValueKind::kOptional:
      return absl::StrCat(NameOf(*type.element), " | None");
    case ValueKind::kDict:
      return "dict";
    default:
      constexpr const char* kNames[] = {"int",  "int32", "float",     "bool",
                                        "enum", "dtype", "str",       "bytes",
                                        "dim",  "expr",  "index_map", "int | list[int]"};
      return kNames[static_cast<int>(type.kind)];
  }
}

absl::StatusOr<int32_t> ChoiceIndex(const ValueType& type, std::string_view name) {
  for (size_t i = 0; i < type.choices.size(); ++i) {
    if (name == type.choices[i].name) return static_cast<int32_t>(i);
  }
  std::vector<std::string_view> names;
  for (const Choice& choice : type.choices) names.emplace_back(choice.name);
  return ValueError("must be one of \"", absl::StrJoin(names, "\", \""), "\", not ",
                    StringLiteral(name), DidYouMean(name, names));
}

Value ReadValue(const ValueType& type, const void* data) {
  switch (type.kind) {
    case ValueKind::kInt:
      return StoredAs<int64_t>(data);
    case ValueKind::kInt32:
      return StoredAs<int32_t>(data);
    case ValueKind::kFloat:
      return StoredAs<double>(data);
    case ValueKind::kBool:
      return StoredAs<bool>(data);
    case ValueKind::kEnum:
      return type.choices[StoredAs<int32_t>(data)].name;
    case ValueKind::kDType:
      return StoredAs<DType>(data);
    case ValueKind::kStr:
      return StoredAs<std::string>(data);
    case ValueKind::kBytes:
      return Bytes{StoredAs<std::string>(data)};
    case ValueKind::kDim: {
      const Dim& dim = StoredAs<Dim>(data);
      return dim.is_number() ? Value(dim.number()) : Value(dim);
    }
    case ValueKind::kTensor:
      return StoredAs<Tensor>(data);
    case ValueKind::kIndexMap:
      return StoredAs<IndexMap>(data);
    case ValueKind::kIntOrList: {
      const auto& either = StoredAs<IntOrList>(data);
      if (const auto* list = std::get_if<1>(&either))
        return Value::List(list->begin(), list->end());
      return std::get<0>(either);
    }
    case ValueKind::kStruct:
      return Attrs::CopyOfValid(*type.struct_type, data);
    case ValueKind::kList: {
      Value::List items(SizeOf(type, data));
      for (size_t i = 0; i < items.size(); ++i) {
        items[i] = ReadValue(*type.element, ElementAt(type, data, i));
      }
      return items;
    }
    case ValueKind::kOptional:
      return SizeOf(type, data) == 0 ? Value() : ReadValue(*type.element, ElementAt(type, data, 0));
    case ValueKind::kDict:
      break;
  }
  return StoredAs<Value::Map>(data);
}

absl::Status WriteValue(const ValueType& type, const Value& value, void* data) {
  if (type.kind == ValueKind::kOptional) {
    Resize(type, data, value.is_none() ? 0 : 1);
    if (value.is_none()) return absl::OkStatus();
    return WriteValue(*type.element, value, ElementAt(type, data, 0));
  }
  if (const auto* number = value.As<int64_t>()) return WriteInteger(type, *number, data);
  if (const auto* dim = value.As<Dim>(); dim != nullptr && dim->is_number()) {
    return WriteInteger(type, dim->number(), data);
  }
  switch (type.kind) {
    case ValueKind::kFloat:
      return StoreExactly<double>(type, value, data);
    case ValueKind::kBool:
      return StoreExactly<bool>(type, value, data);
    case ValueKind::kEnum:
      if (const auto* name = value.As<std::string>()) {
        OPFORGE_ASSIGN_OR_RETURN(StoredAs<int32_t>(data), ChoiceIndex(type, *name));
        return absl::OkStatus();
      }
      break;
    case ValueKind::kDType:
      return StoreOrParse(type, value, data, ParseDType);
    case ValueKind::kStr:
      return StoreExactly<std::string>(type, value, data);
    case ValueKind::kBytes:
      if (const auto* bytes = value.As<Bytes>()) return Store(bytes->data, data);
      break;
    case ValueKind::kDim:
      return StoreOrParse(type, value, data, Dim::Parse);
    case ValueKind::kTensor:
      return StoreExactly<Tensor>(type, value, data);
    case ValueKind::kIndexMap:
      return StoreOrParse(type, value, data, IndexMap::Parse);
    case ValueKind::kIntOrList:
      if (const auto* items = value.As<Value::List>()) {
        return WriteList(ListOf<int64_t>(kIntType), *items,
                         &StoredAs<IntOrList>(data).emplace<1>());
      }
      break;
    case ValueKind::kStruct:
      return WriteStruct(type, value, data);
    case ValueKind::kList:
      if (const auto* items = value.As<Value::List>()) return WriteList(type, *items, data);
      break;
    case ValueKind::kDict:
      return StoreExactly<Value::Map>(type, value, data);
    default:
      break;
  }
  return WrongKind(type, value);
}

}  // namespace opforge
