#include "opforge/files/files.h"

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/core/value.h"
#include "opforge/files/input_file.h"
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

// A format that holds one constant of bytes, in a weight file.
absl::Status WriteToy(const Object& object, const Value::Map& /*extra*/, OutputFile& file) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string name, file.StartWeights(".data"));
  OPFORGE_RETURN_IF_ERROR(file.WriteWeights("..."));
  OPFORGE_RETURN_IF_ERROR(
      file.WriteWeights(std::get<Expr>(object)->As<Constant>()->data().bytes()));
  OPFORGE_RETURN_IF_ERROR(file.Write("\1TOY"));
  return file.Write(name);
}

absl::StatusOr<Object> ReadToy(const FileContents& file) {
  OPFORGE_ASSIGN_OR_RETURN(
      const InputFile weights,
      InputFile::Open(file.path.parent_path() / file.bytes.substr(4), file.options.mmap));
  OPFORGE_ASSIGN_OR_RETURN(Tensor data, weights.TensorAt(3, TensorType::Scalar(DType::kInt32)));
  return Expr(Constant::Make(std::move(data)));
}

class ToyFormatTest : public testing::Test {
 protected:
  ToyFormatTest() {
    RegisterFileFormat({.name = "toy",
                        .extension = ".toy",
                        .recognizes = [](std::string_view all) { return all.starts_with("\1TOY"); },
                        .read = ReadToy,
                        .write = WriteToy});
    std::filesystem::remove_all(folder_);
    std::filesystem::create_directory(folder_);
  }

  int64_t NumFiles() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }
  int32_t Saved() const {
    return *std::get<Expr>(Load(path_).value())->As<Constant>()->data().data<int32_t>();
  }

  const std::filesystem::path folder_ = testing::TempDir() + "/toy";
  const std::filesystem::path path_ = folder_ / "net.TOY";
};

TEST_F(ToyFormatTest, IsChosenByNameAndFoundByContents) {
  EXPECT_FALSE(RegisterFileFormat({.name = "toy"}));
  ASSERT_EQ(Save(*Parse("7"), path_), absl::OkStatus());
  ASSERT_EQ(Save(*Parse("8"), path_), absl::OkStatus());
  EXPECT_EQ(Saved(), 8);
  EXPECT_EQ(NumFiles(), 2);
  EXPECT_THAT(Parse(*ReadFile(path_)).status().message(), HasSubstr("this is toy, not text"));
}

TEST_F(ToyFormatTest, ASaveThatIsCancelledChangesNothing) {
  ASSERT_EQ(Save(*Parse("7"), path_), absl::OkStatus());
  const Object other = *Parse("8");
  {
    const std::atomic<bool> stop = true;
    const CancelScope scope(stop);
    EXPECT_TRUE(absl::IsCancelled(Save(other, path_)));
  }
  EXPECT_EQ(Saved(), 7);
  EXPECT_EQ(NumFiles(), 2);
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
