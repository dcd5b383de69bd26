// Reads the strings, values and attrs of opforge's JSON.

#ifndef OPFORGE_FILES_JSON_VALUES_H_
#define OPFORGE_FILES_JSON_VALUES_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/attrs.h"
#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "opforge/files/support/json_document.h"

namespace opforge::files {

// The entry of `table` that `index` refers to. A table holds only what has been read so far, which
// is what rules out cycles.
template <typename T>
absl::StatusOr<T> EntryOf(const std::vector<T>& table, const Json& index, std::string_view name) {
  OPFORGE_ASSIGN_OR_RETURN(const int64_t at, index.AsInt());
  if (static_cast<size_t>(at) >= table.size()) {
    return ValueError("index ", at, " is out of range: ", name, " has ", table.size(),
                      " entries that can be used here");
  }
  return table[at];
}

// The items of an array, each as `read` makes it.
template <typename T, typename Read>
absl::StatusOr<std::vector<T>> ReadEach(const Json& json, Read read) {
  OPFORGE_ASSIGN_OR_RETURN(const auto items, json.AsArray());
  std::vector<T> results(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(results[i], read(items[i]));
  }
  return results;
}

// Appends what `read` makes of each entry of the table `name` of `file`.
template <typename T, typename ReadEntry>
absl::Status ReadTable(const Json& file, std::string_view name, std::vector<T>& table,
                       ReadEntry read) {
  OPFORGE_ASSIGN_OR_RETURN(const auto entries, file.ArrayAt(name));
  table.reserve(entries.size());
  for (const Json& json : entries) {
    absl::StatusOr<T> entry = read(json);
    if (!entry.ok()) return Annotate(entry.status(), absl::StrCat(name, "[", table.size(), "]: "));
    table.push_back(*std::move(entry));
  }
  return absl::OkStatus();
}

// A JSON string, or {"str": base64} for text that is not UTF-8.
absl::StatusOr<std::string> ReadString(const Json& json);

absl::StatusOr<DType> ReadDType(const Json& json);
absl::StatusOr<Ref<TensorType>> ReadTensorType(const Json& dtype_json, const Json& shape_json);

// [type key, {field: value}]. `type`, if given, stands in for the key.
absl::StatusOr<Attrs> ReadAttrs(const Json& json, const std::vector<Tensor>& tensors,
                                const AttrsType* type = nullptr);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_JSON_VALUES_H_
