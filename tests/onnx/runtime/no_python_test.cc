// A program that has only ONNX Runtime, and the path of a set's library.

#include <cstdlib>
#include <vector>

#include "gtest/gtest.h"
#include "onnxruntime_cxx_api.h"

namespace {

TEST(OnnxRuntime, RunsTheOpsOfALibrary) {
  Ort::Env environment;
  environment.DisableTelemetryEvents();
  Ort::SessionOptions options;
  options.RegisterCustomOpsLibrary(std::getenv("LIBRARY"));
  Ort::Session session(environment, std::getenv("MODEL"), options);

  std::vector<float> x = {1, -2};
  const int64_t shape[] = {2};
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const auto input = Ort::Value::CreateTensor(memory, x.data(), x.size(), shape, 1);
  const char* const names[] = {"x", "y"};
  const auto outputs = session.Run({}, &names[0], &input, 1, &names[1], 1);
  const auto* y = outputs[0].GetTensorData<float>();
  EXPECT_EQ(std::vector(y, y + 2), std::vector<float>({-1, 2}));
}

}  // namespace
