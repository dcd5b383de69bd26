// The parts of reflection.h and attrs.h that check storage against a field's bounds.

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "opforge/core/attrs.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/limits.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"

namespace opforge {
namespace {

// Each message here goes straight after the field's name, so it starts with a space or an index.

template <typename T>
[[gnu::cold]] absl::Status OutOfBounds(std::optional<T> min, std::optional<T> max,
                                       const Value& value) {
  const std::string low = Value(min.value_or(0)).ToString();
  const std::string high = Value(max.value_or(0)).ToString();
  std::string allowed = absl::StrCat("from ", low, " to ", high);
  if (!max) allowed = "at least " + low;
  if (!min) allowed = "at most " + high;
  return ValueError(" must be ", allowed, ", not ", value.ToString());
}

// Written so that NaN is outside any bound.
template <typename T>
bool IsInRange(T number, const std::optional<T>& min, const std::optional<T>& max) {
  return (!min || number >= *min) && (!max || number <= *max);
}

template <typename T>
absl::Status CheckRange(T number, const std::optional<T>& min, const std::optional<T>& max) {
  return IsInRange(number, min, max) ? absl::OkStatus() : OutOfBounds(min, max, number);
}

absl::Status CheckDim(const Dim& dim, const Bounds& bounds) {
  if (bounds.zero_code != 0 && dim == bounds.zero_code) return absl::OkStatus();
  if ((bounds.min && dims::Less(dim, *bounds.min) == Truth::kTrue) ||
      (bounds.max && dims::Less(*bounds.max, dim) == Truth::kTrue)) {
    return OutOfBounds(bounds.min, bounds.max, dim);
  }
  return absl::OkStatus();
}

absl::Status CheckDType(DType dtype, const Bounds& bounds) {
  if (static_cast<int>(dtype) >= kNumDTypes) return ValueError(" holds no valid dtype");
  DTypeSet allowed = bounds.dtypes.empty() ? kAllDTypes : 0;
  for (const DTypeVersions& group : bounds.dtypes) allowed |= group.dtypes;
  if ((allowed & DTypeBit(dtype)) != 0) return absl::OkStatus();
  std::vector<std::string_view> names;
  for (int i = 0; i < kNumDTypes; ++i) {
    const auto other = static_cast<DType>(i);
    if ((allowed & DTypeBit(other)) != 0) names.push_back(NameOf(other));
  }
  return ValueError(" must be one of ", absl::StrJoin(names, ", "), ", not ", dtype);
}

absl::Status NotUtf8() { return ValueError(" must be valid UTF-8"); }

// What a DictAttrs may hold: anything that can be compared and saved.
class DictChecker {
 public:
  absl::Status Check(const Value::Map& map, int depth) {
    for (const auto& [key, value] : map) {
      if (!IsUtf8(key)) return NotUtf8();
      OPFORGE_RETURN_IF_ERROR(Check(value, depth + 1));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Check(const Value& value, int depth) {
    if (depth > kMaxValueDepth) return ValueError(" nests more than ", kMaxValueDepth, " deep");
    if (++size_ > kMaxValueSize) return ValueError(" holds more than ", kMaxValueSize, " values");
    if (const auto* map = value.As<Value::Map>()) return Check(*map, depth);
    if (const auto* list = value.As<Value::List>()) {
      for (const Value& item : *list) OPFORGE_RETURN_IF_ERROR(Check(item, depth + 1));
    }
    const auto* attrs = value.As<Attrs>();
    const auto* tensor = value.As<Tensor>();
    if (std::holds_alternative<std::any>(value.variant()) || (attrs != nullptr && !*attrs) ||
        (tensor != nullptr && !*tensor)) {
      return WrongKindError(" may hold only numbers, strings, lists, maps, tensors and attrs");
    }
    if (attrs != nullptr) return Check(DictOf(*attrs), depth);
    const auto* text = value.As<std::string>();
    return text == nullptr || IsUtf8(*text) ? absl::OkStatus() : NotUtf8();
  }

  int64_t size_ = 0;
};

absl::Status CheckStored(const ValueType& type, const void* data, const Bounds& bounds,
                         bool outermost);

bool IsNumberInRange(ValueKind kind, const void* data, const Bounds& bounds) {
  if (kind == ValueKind::kInt) return IsInRange(StoredAs<int64_t>(data), bounds.min, bounds.max);
  return kind == ValueKind::kDim && StoredAs<Dim>(data).is_number() &&
         IsInRange(StoredAs<Dim>(data).number(), bounds.min, bounds.max);
}

absl::Status CheckList(const ValueType& type, const void* data, const Bounds& bounds,
                       bool outermost) {
  const size_t size = SizeOf(type, data);
  if (outermost && !bounds.lengths.empty() &&
      std::ranges::find(bounds.lengths, static_cast<int64_t>(size)) == bounds.lengths.end()) {
    return ValueError(" must have length ", absl::StrJoin(bounds.lengths, " or "), ", not ", size,
                      type.element->kind == ValueKind::kInt
                          ? absl::StrCat(" (", ReadValue(type, data).ToString(), ")")
                          : "");
  }
  if (size == 0 || (type.element->kind == ValueKind::kInt && !bounds.min && !bounds.max)) {
    return absl::OkStatus();
  }
  const auto* element = static_cast<const char*>(ElementAt(type, data, 0));
  for (size_t i = 0; i < size; ++i, element += type.element->size) {
    if (IsNumberInRange(type.element->kind, element, bounds)) continue;
    const absl::Status status = CheckStored(*type.element, element, bounds, false);
    if (!status.ok()) return Annotate(status, absl::StrCat("[", i, "]"));
  }
  return absl::OkStatus();
}

absl::Status CheckStored(const ValueType& type, const void* data, const Bounds& bounds,
                         bool outermost) {
  switch (type.kind) {
    case ValueKind::kInt:
      return CheckRange(StoredAs<int64_t>(data), bounds.min, bounds.max);
    case ValueKind::kInt32:
      return CheckRange(int64_t{StoredAs<int32_t>(data)}, bounds.min, bounds.max);
    case ValueKind::kFloat:
      return CheckRange(StoredAs<double>(data), bounds.min_float, bounds.max_float);
    case ValueKind::kEnum:
      if (static_cast<size_t>(StoredAs<int32_t>(data)) < type.choices.size()) break;
      return ValueError(" holds ", StoredAs<int32_t>(data), ", which is none of its choices");
    case ValueKind::kDType:
      return CheckDType(StoredAs<DType>(data), bounds);
    case ValueKind::kStr:
      return IsUtf8(StoredAs<std::string>(data)) ? absl::OkStatus() : NotUtf8();
    case ValueKind::kDim:
      return CheckDim(StoredAs<Dim>(data), bounds);
    case ValueKind::kTensor:
      return StoredAs<Tensor>(data) ? absl::OkStatus() : ValueError(" must be given a tensor");
    case ValueKind::kIntOrList: {
      const auto& either = StoredAs<IntOrList>(data);
      if (either.index() == 0) return CheckRange(std::get<0>(either), bounds.min, bounds.max);
      return CheckList(ListOf<int64_t>(kIntType), &std::get<1>(either), bounds, outermost);
    }
    case ValueKind::kStruct:
      return Annotate(CheckStruct(*type.struct_type, data), ": ");
    case ValueKind::kList:
      return CheckList(type, data, bounds, outermost);
    case ValueKind::kOptional:
      if (SizeOf(type, data) == 0) break;
      return CheckStored(*type.element, ElementAt(type, data, 0), bounds, outermost);
    case ValueKind::kDict:
      return DictChecker().Check(StoredAs<Value::Map>(data), 0);
    case ValueKind::kBool:
    case ValueKind::kBytes:
    case ValueKind::kIndexMap:
      break;
  }
  return absl::OkStatus();
}

// Passes the commonest fields without building a status. Those that it does not may be valid too.
bool IsPlainlyValid(const Field& field, const void* data) {
  const ValueType& type = *field.type;
  if (field.bounds == nullptr && type.kind <= ValueKind::kBool) return true;
  const int64_t* number = nullptr;
  if (type.kind == ValueKind::kInt) {
    number = &StoredAs<int64_t>(data);
  } else if (type.kind == ValueKind::kOptional && type.element->kind == ValueKind::kInt) {
    const auto& optional = StoredAs<std::optional<int64_t>>(data);
    if (!optional || field.bounds == nullptr) return true;
    number = &*optional;
  }
  return number != nullptr && IsInRange(*number, field.bounds->min, field.bounds->max);
}

template <typename IsSuspect>
absl::Status CheckFields(const AttrsType& type, const void* data, IsSuspect is_suspect) {
  absl::Status status;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    if (!is_suspect(i) || IsPlainlyValid(field, FieldOf(data, field))) continue;
    status = CheckField(field, FieldOf(data, field));
    if (!status.ok()) break;
  }
  if (status.ok() && type.more != nullptr && type.more->run_check != nullptr) {
    status = type.more->run_check(type.more->check, data);
  }
  return status.ok() ? status : Annotate(status, absl::StrCat(NameOf(type), ": "));
}

}  // namespace

absl::Status CheckField(const Field& field, const void* data) {
  static constexpr Bounds kUnbounded;
  absl::Status status =
      CheckStored(*field.type, data, field.bounds != nullptr ? *field.bounds : kUnbounded, true);
  return status.ok() ? status : Annotate(status, field.name);
}

absl::Status CheckStruct(const AttrsType& type, const void* data) {
  return CheckFields(type, data, [](size_t) { return true; });
}

absl::StatusOr<Attrs> AttrsBuilder::Finish() && {
  const AttrsType& struct_type = type();
  for (size_t i = 0; i < struct_type.fields.size(); ++i) {
    const Field& field = struct_type.fields[i];
    if (field.required && !IsGiven(i)) {
      return WrongKindError(NameOf(struct_type), ": ", field.name, " (", NameOf(*field.type),
                            ") is required");
    }
  }
  // The generator has checked the defaults, but has not run the `check` of a nested struct.
  OPFORGE_RETURN_IF_ERROR(CheckFields(struct_type, attrs_.data(), [&](size_t i) {
    return IsGiven(i) || Innermost(*struct_type.fields[i].type).kind == ValueKind::kStruct;
  }));
  return std::move(attrs_);
}

}  // namespace opforge
