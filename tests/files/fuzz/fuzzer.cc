// The libFuzzer targets. `--target=NAME` chooses one, and run.py builds and runs them.
//
// A reader may refuse its input. What it accepts must also survive inference and both formats.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/strip.h"
#include "opforge/files/json.h"
#include "opforge/files/onnx.h"
#include "opforge/files/relay.h"
#include "opforge/files/text.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/structural.h"

namespace opforge {
namespace {

void Require(bool holds, std::string_view otherwise, std::string_view details = "") {
  if (holds) return;
  std::fprintf(stderr, "%s\n%s\n", std::string(otherwise).c_str(), std::string(details).c_str());
  std::abort();
}

// Hashes stand in for equality, under which a free variable equals only itself.
uint64_t HashOf(const Object& object) {
  if (const auto* module = std::get_if<Module>(&object)) return StructuralHash(*module);
  if (const auto* expr = std::get_if<Expr>(&object)) return StructuralHash(*expr);
  if (const auto* type = std::get_if<Type>(&object)) return HashType(type->get());
  return std::get<Attrs>(object).Hash();
}

void CheckCopy(const Object& object, const std::string& file, const absl::StatusOr<Object>& copy) {
  Require(copy.ok(), copy.status().message(), file);
  Require(HashOf(*copy) == HashOf(object), "a round trip changed the program", file);
}

void CheckRoundTrips(const Object& object) {
  // ToJson may upgrade a program, whereas its parts hold it as it is.
  const absl::StatusOr<JsonParts> parts = ToJsonParts(object);
  Require(parts.ok(), parts.status().message());
  CheckCopy(object, parts->json, FromJsonParts({.json = parts->json, .tensors = parts->tensors}));
  if (const absl::StatusOr<std::string> json = ToJson(object); json.ok()) {
    const absl::Status status = FromJson(*json).status();
    Require(status.ok(), status.message(), *json);
  }
  const absl::StatusOr<std::string> text = ToText(object);
  if (absl::IsUnimplemented(text.status())) return;
  Require(text.ok(), text.status().message());
  CheckCopy(object, *text, Parse(*text));
}

template <typename Program>
void CheckInferred(const Object& object) {
  const auto* program = std::get_if<Program>(&object);
  if (program == nullptr) return;
  if (const absl::StatusOr<Program> typed = InferType(*program); typed.ok()) {
    CheckRoundTrips(*typed);
  }
}

void Check(const absl::StatusOr<Object>& object) {
  if (!object.ok()) return;
  CheckRoundTrips(*object);
  CheckInferred<Module>(*object);
  CheckInferred<Expr>(*object);
}

void FuzzParams(std::string_view input) {
  for (const auto& [name, tensor] : FromRelayParams(input).value_or(RelayParams())) {
    CheckRoundTrips(Expr(Constant::Make(tensor)));
  }
}

void FuzzOnnx(std::string_view input) {
  const absl::StatusOr<Module> model = FromOnnx(input);
  if (!model.ok()) return;
  CheckRoundTrips(*model);
  // Not all that runtimes accept is valid, so the writer may refuse it too.
  SaveOnnx(*model, "/dev/null").IgnoreError();
}

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

constexpr Target kTargets[] = {
    {"text", [](std::string_view input) { Check(Parse(input)); }},
    {"json", [](std::string_view input) { Check(FromJson(input)); }},
    {"relay_json", [](std::string_view input) { Check(FromRelayJson(input)); }},
    {"params", FuzzParams},
    {"onnx", FuzzOnnx},
};

const Target* chosen = nullptr;

}  // namespace
}  // namespace opforge

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (int i = 1; i < *count; ++i) {
    for (const opforge::Target& target : opforge::kTargets) {
      if (absl::StripPrefix((*arguments)[i], "--target=") == target.name) opforge::chosen = &target;
    }
  }
  opforge::Require(opforge::chosen != nullptr,
                   "pass --target=text, json, relay_json, params or onnx");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  opforge::chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
