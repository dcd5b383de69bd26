// Registers Relay's JSON, its parameter files and its dialect of the text format.

#include "opforge/files/formats.h"

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "opforge/core/errors.h"
#include "opforge/files/relay.h"
#include "opforge/files/support/encoding.h"
#include "ops/relay/files/dialect.h"
#include "ops/relay/files/ndarray.h"

namespace opforge::files {
namespace {

// Within a JSON string the quotes would be escaped, so this can only be found as a key.
bool IsRelayJson(std::string_view contents) {
  constexpr std::string_view kKey = R"("b64ndarrays")";
  if (!IsJson(TextOf(contents).value_or(""))) return false;
  while (const void* found = memmem(contents.data(), contents.size(), kKey.data(), kKey.size())) {
    contents.remove_prefix(static_cast<const char*>(found) - contents.data() + kKey.size());
    const size_t next = contents.find_first_not_of(" \t\r\n");
    if (next != std::string_view::npos && contents[next] == ':') return true;
  }
  return false;
}

absl::StatusOr<Object> ReadRelayJson(const FileContents& file) {
  const Value::Map& extra = file.options.extra;
  OPFORGE_RETURN_IF_ERROR(CheckOptions(extra, {"entry"}));
  const auto entry = extra.find("entry");
  if (entry == extra.end() || entry->second.is_none()) return FromRelayJson(file.bytes);
  if (const auto* name = entry->second.As<std::string>()) return FromRelayJson(file.bytes, *name);
  return WrongKindError("entry must be a str, not ", entry->second.ToString());
}

[[maybe_unused]] const bool kJsonRegistered = RegisterFileFormat({
    .name = "relay_json",
    .description = "Relay's JSON",
    .recognizes = IsRelayJson,
    .read = ReadRelayJson,
    .text_dialect = MakeRelayDialect,
});

[[maybe_unused]] const bool kParamsRegistered = RegisterFileFormat({
    .name = "relay_params",
    .description = "a Relay parameter file",
    .recognizes = [](std::string_view contents) { return contents.starts_with(kParamsMagic); },
    .read_tensors = FromRelayParams,
});

}  // namespace
}  // namespace opforge::files
