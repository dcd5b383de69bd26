#include "opforge/files/files.h"

#include <cerrno>
#include <string>
#include <variant>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "opforge/core/value.h"
#include "opforge/files/json.h"
#include "opforge/files/text.h"
#include "opforge/passes/structural.h"

namespace opforge {
namespace {

using ::testing::HasSubstr;

TEST(FilesTest, SavesAndLoadsStringsThatAreNotUtf8) {
  const std::string odd("a\0\x80\xFF", 4);
  const Expr x = Var::Make(odd, TensorType::Scalar(DType::kFloat8E5M2));
  const Ref<Function> function = *(*Function::Make({x}, x))->SetAttribute("k", Bytes{odd});
  const Module module = *Module::Make({{odd, function}});
  for (const char* name : {"/odd.json", "/odd.relay"}) {
    const std::string path = testing::TempDir() + name;
    ASSERT_EQ(Save(module, path), absl::OkStatus());
    const absl::StatusOr<Object> loaded = Load(path);
    ASSERT_EQ(loaded.status(), absl::OkStatus());
    EXPECT_EQ(AssertStructuralEqual(std::get<Module>(*loaded), module), absl::OkStatus());
    EXPECT_EQ((*std::get<Module>(*loaded).Get(odd))->param(0).name(), odd);
  }
}

TEST(FilesTest, RefusesToWriteNull) {
  for (const Object& object : {Object(Expr()), Object(Type()), Object(Attrs())}) {
    EXPECT_THAT(ToJson(object).status().message(), HasSubstr("null"));
    EXPECT_THAT(ToText(object).status().message(), HasSubstr("null"));
  }
}

TEST(FilesTest, KeepsTheNumberOfASystemError) {
  EXPECT_EQ(ErrnoOf(Load(testing::TempDir() + "/missing").status()), ENOENT);
  EXPECT_EQ(ErrnoOf(Parse("(").status()), std::nullopt);
}

}  // namespace
}  // namespace opforge
