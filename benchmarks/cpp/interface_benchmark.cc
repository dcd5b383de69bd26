// Times the C++ interface. Graph benchmarks report calls per second, so linear growth shows as a
// rate that holds from 10 calls to 1,000,000.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "onnx/math/arithmetic.h"
#include "onnx/tensor/reshape.h"
#include "opforge/eval/evaluate.h"
#include "opforge/files/files.h"
#include "opforge/files/json.h"
#include "opforge/files/onnx.h"
#include "opforge/files/text.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/partition.h"
#include "opforge/passes/structural.h"
#include "opforge/passes/traversal.h"
#include "opforge/rewrite/simplify.h"
#include "relay/math/arithmetic.h"
#include "relay/nn/activation.h"
#include "relay/nn/convolution.h"
#include "relay/nn/dense.h"
#include "relay/transform/axes.h"
#include "relay/transform/reshape.h"

namespace opforge {
namespace {

namespace ops = relay::ops;

// add, relu, transpose and reshape in turn.
Expr Chain(int64_t calls, const Dim& batch = 1) {
  const Expr x = Var::Make("x", TensorType::Make({batch, 8, 16, 16}, DType::kFloat32).value());
  Expr y = x;
  for (int64_t i = 0; i < calls; ++i) {
    switch (i % 4) {
      case 0:
        y = ops::Add(y, x).value();
        break;
      case 1:
        y = ops::nn::Relu(y).value();
        break;
      case 2:
        y = ops::Transpose(y, {.axes = {{0, 1, 3, 2}}}).value();
        break;
      default:
        y = ops::Reshape(y, {.newshape = {-1, 8, 16, 16}}).value();
    }
  }
  return Function::Make({x}, y).value();
}

// Add, Shape and Reshape in turn, on named sizes.
Expr OnnxChain(int64_t calls) {
  const Type type = TensorType::Make({Dim::Named("n").value(), 8}, DType::kFloat32).value();
  const Expr x = Var::Make("x", type);
  Expr y = x;
  for (int64_t i = 0; i < calls; i += 3) {
    y = onnx::ops::Add(y, x).value();
    y = onnx::ops::Reshape(y, onnx::ops::Shape(y).value()).value();
  }
  return Function::Make({x}, y).value();
}

Expr DenseLayersWithUntypedWeights(int64_t calls) {
  std::vector<Expr> params = {Var::Make("x", TensorType::Make({1, 8}, DType::kFloat32).value())};
  Expr y = params[0];
  for (int64_t i = 0; i < calls; ++i) {
    y = ops::nn::Dense(y, params.emplace_back(Var::Make("w")), {.units = 8 + i % 2}).value();
  }
  return Function::Make(params, y).value();
}

template <typename Work>
void Time(benchmark::State& state, const Work& work) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(work());
}

// `prepare` makes, from a number of calls, the work to time.
template <typename Prepare>
void OnGraphs(const char* name, const Prepare& prepare, int64_t largest = 1'000'000) {
  const auto run = [prepare](benchmark::State& state) {
    Time(state, prepare(state.range(0)));
    state.SetItemsProcessed(state.iterations() * state.range(0));
  };
  benchmark::RegisterBenchmark(name, run)->Arg(10)->Arg(10'000)->Arg(largest)->Unit(
      benchmark::kMicrosecond);
}

template <typename Work>
void Once(const char* name, const Work& work) {
  benchmark::RegisterBenchmark(name, [work](benchmark::State& state) { Time(state, work); });
}

void RegisterAttrs() {
  const auto conv = [] {
    return Attrs::Freeze(relay::Conv2DAttrs{.padding = {1, 1}, .channels = 64}).value();
  };
  Once("attrs/freeze_two_ints", [] { return Attrs::Freeze(relay::ExpandDimsAttrs{.axis = 1}); });
  Once("attrs/freeze_conv2d", conv);
  Once("attrs/compare_conv2d", [a = conv(), b = conv()] { return a == b; });
  Once("registry/get_op", [] { return Op::Get("nn.conv2d"); });
  Once("registry/get_attr", [patterns = Op::GetAttr<std::string>("TOpPattern").value(),
                             op = Expr(Op::Get("add").value())] { return patterns[op]; });
}

void RegisterGraphs() {
  OnGraphs("build_and_destroy", [](int64_t calls) { return [=] { return Chain(calls); }; });
  OnGraphs("build_and_destroy_symbolic", [](int64_t calls) {
    return [calls, batch = Dim::Named("n").value()] { return Chain(calls, batch); };
  });
  OnGraphs("infer_untyped_weights", [](int64_t calls) {
    return [f = DenseLayersWithUntypedWeights(calls)] { return InferType(f).value(); };
  });
  OnGraphs("structural_hash",
           [](int64_t calls) { return [f = Chain(calls)] { return StructuralHash(f); }; });
  OnGraphs("structural_equal", [](int64_t calls) {
    return [f = Chain(calls), g = Chain(calls)] { return StructuralEqual(f, g); };
  });
  OnGraphs("rewrite_every_node", [](int64_t calls) {
    return [f = Chain(calls)] {
      return Rewrite(f,
                     [](const Expr& node) -> Expr {
                       return node->kind() == ExprKind::kVar ? Var::Make("y", node->checked_type())
                                                             : node;
                     })
          .value();
    };
  });
}

void RegisterFiles() {
  OnGraphs("to_json",
           [](int64_t calls) { return [f = Chain(calls)] { return ToJson(f).value(); }; });
  OnGraphs("from_json", [](int64_t calls) {
    return [json = ToJson(Chain(calls)).value()] { return FromJson(json).value(); };
  });
  OnGraphs("to_text",
           [](int64_t calls) { return [f = Chain(calls)] { return ToText(f).value(); }; });
  OnGraphs("parse", [](int64_t calls) {
    return [text = ToText(Chain(calls)).value()] { return Parse(text).value(); };
  });
}

void RegisterModels(const std::filesystem::path& file) {
  OnGraphs("save_onnx",
           [=](int64_t calls) { return [=, f = OnnxChain(calls)] { return SaveOnnx(f, file); }; });
  OnGraphs("load_onnx", [=](int64_t calls) {
    SaveOnnx(OnnxChain(calls), file).IgnoreError();  // Reading it then fails.
    return [bytes = ReadFile(file).value()] { return FromOnnx(bytes).value(); };
  });
  OnGraphs("simplify",
           [](int64_t calls) { return [f = OnnxChain(calls)] { return Simplify(f).value(); }; });
  OnGraphs("apply_rewrites", [](int64_t calls) {
    return [f = OnnxChain(calls), all = RewritesOf(*FindOpSet("onnx"))] {
      return ApplyRewrites(f, all).value();
    };
  });
  OnGraphs("partition", [](int64_t calls) {
    const auto is_supported = [](const Call& call) { return call.op()->name() != "transpose"; };
    return [=, f = Chain(calls)] { return Partition(f, is_supported).value(); };
  });
}

void RegisterEvaluation() {
  OnGraphs("prepare", [](int64_t calls) {
    return [f = Chain(calls)] { return Executable::Prepare(f).value(); };
  });
  const auto run = [](int64_t calls) {
    const Tensor x = Tensor::Allocate({1, 8, 16, 16}, DType::kFloat32).value();
    std::fill_n(x.mutable_data<float>(), x.size(), 1.0F);
    return [x, program = Executable::Prepare(Chain(calls)).value()] {
      return program.Run({x}).value();
    };
  };
  OnGraphs("run", run, 100'000);
}

}  // namespace
}  // namespace opforge

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  opforge::RegisterAttrs();
  opforge::RegisterGraphs();
  opforge::RegisterFiles();
  const std::filesystem::path file = "benchmark.onnx";
  opforge::RegisterModels(file);
  opforge::RegisterEvaluation();
  benchmark::RunSpecifiedBenchmarks();
  std::filesystem::remove(file);
  benchmark::Shutdown();
  return 0;
}
