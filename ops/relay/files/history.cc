#include "ops/relay/files/history.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "opforge/core/errors.h"
#include "opforge/files/support/lenient.h"
#include "opforge/ir/op.h"

namespace opforge::files {
namespace {

// Before these releases, the kernel_layout of these structs had I and O the wrong way round.
constexpr std::pair<std::string_view, int> kLayoutCorrections[] = {
    {"relay.attrs.Conv1DTransposeAttrs", 12},
    {"relay.attrs.Conv2DTransposeAttrs", 8},
    {"relay.attrs.Conv3DTransposeAttrs", 12},
};

// None if the call lacks the field.
Value Take(SavedCall& call, const std::string& field) {
  auto entry = call.fields.extract(field);
  return entry ? std::move(entry.mapped()) : Value();
}

std::string TextOf(const SavedCall& call, std::string_view field, std::string_view otherwise) {
  const auto at = call.fields.find(field);
  const std::string* text = at != call.fields.end() ? at->second.As<std::string>() : nullptr;
  return text != nullptr ? *text : std::string(otherwise);
}

template <typename T>
absl::StatusOr<Expr> ConstantOf(std::initializer_list<int64_t> shape, DType dtype, T value) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(shape, dtype));
  std::fill_n(tensor.mutable_data<T>(), tensor.size(), value);
  return Constant::Make(std::move(tensor));
}

// For a number that was a field, and is now the last of `count` inputs.
absl::Status MoveToInput(SavedCall& call, const std::string& field, size_t count,
                         double by_default) {
  if (call.args.size() + 1 != count) {
    // For a while the structs kept such fields, unread.
    if (call.has_every_field) Take(call, field);
    return absl::OkStatus();
  }
  const Value value = Take(call, field);
  double number = by_default;
  if (const auto* integer = value.As<int64_t>()) {
    number = static_cast<double>(*integer);
  } else if (const auto* real = value.As<double>()) {
    number = *real;
  } else if (!value.is_none()) {
    return WrongKindError(field, " must be a number, not ", value.ToString());
  }
  const auto narrow = static_cast<float>(number);
  OPFORGE_ASSIGN_OR_RETURN(call.args.emplace_back(), narrow == number
                                                         ? ConstantOf({}, DType::kFloat32, narrow)
                                                         : ConstantOf({}, DType::kFloat64, number));
  return absl::OkStatus();
}

absl::Status Pad(SavedCall& call) {
  return MoveToInput(call, "pad_value", call.op == "nn.pad" ? 2 : 3, 0);
}

absl::Status GetValidCounts(SavedCall& call) { return MoveToInput(call, "score_threshold", 2, 0); }

absl::Status NonMaxSuppression(SavedCall& call) {
  Take(call, "max_output_size");
  return MoveToInput(call, "iou_threshold", 5, 0.5);
}

// Until July 2021 it had no choice, and always transposed its second input.
absl::Status BatchMatmul(SavedCall& call) {
  if (call.has_every_field || (call.release < 8 && call.fields.empty())) {
    call.fields.try_emplace("transpose_b", true);
  }
  return absl::OkStatus();
}

// The op says it now.
absl::Status Reshape(SavedCall& call) {
  const Value reverse = Take(call, "reverse");
  if (call.op == "reshape" && (reverse == Value(1) || reverse == Value(true))) {
    call.op = "contrib_reverse_reshape";
  }
  return absl::OkStatus();
}

// TVM takes the name of a method in any case, and an importer writes it in capitals.
absl::Status Resampling(SavedCall& call) {
  const std::string method = TextOf(call, "method", "");
  if (!method.empty()) call.fields["method"] = absl::AsciiStrToLower(method);
  return absl::OkStatus();
}

absl::Status Resize(SavedCall& call) {
  OPFORGE_RETURN_IF_ERROR(Resampling(call));
  if (call.op.starts_with("dyn.") && call.args.size() == 2) {
    OPFORGE_ASSIGN_OR_RETURN(call.args.emplace_back(), ConstantOf({4}, DType::kFloat32, 0.0F));
  }
  const std::string method = TextOf(call, "method", "linear");
  const bool is_old = call.op.ends_with(".resize") || call.release < 8 || method == "trilinear";
  if (!is_old) return absl::OkStatus();

  if (method == "bilinear" || method == "trilinear") call.fields["method"] = "linear";
  if (method == "bicubic") call.fields["method"] = "cubic";
  for (const char* field : {"cubic_alpha", "cubic_exclude"}) {
    Value value = Take(call, absl::StrCat("bi", field));
    if (!value.is_none()) call.fields[field] = std::move(value);
  }
  // Before the rounding could be chosen, the nearest neighbour took half_pixel for asymmetric.
  constexpr const char* kMode = "coordinate_transformation_mode";
  if (call.fields.try_emplace("rounding_method", "").second && method == "nearest_neighbor" &&
      TextOf(call, kMode, "half_pixel") == "half_pixel") {
    call.fields[kMode] = "asymmetric";
  }
  return absl::OkStatus();
}

// The default was spelt with O first, whatever that meant at the time.
absl::Status TransposedConvolution(SavedCall& call) {
  if (call.release >= 12) return absl::OkStatus();
  const bool is_1d = call.op == "nn.conv1d_transpose", is_3d = call.op == "nn.conv3d_transpose";
  call.fields.try_emplace("kernel_layout", is_1d ? "OIW" : is_3d ? "OIDHW" : "OIHW");
  return absl::OkStatus();
}

// Its result had the scale and the zero point of its input.
absl::Status QuantizedLeakyRelu(SavedCall& call) {
  if (call.args.size() == 3) call.args.insert(call.args.end(), {call.args[1], call.args[2]});
  return absl::OkStatus();
}

// It took only the updates and the indices, and added them to zeros of `out_shape`.
absl::Status ScatterNd(SavedCall& call) {
  if (call.args.size() != 2 || !call.fields.contains("out_shape")) return absl::OkStatus();
  const std::optional<DType> dtype = DTypeOfTensor(call.args[0]->checked_type().get());
  if (!dtype) return ValueError("a call with out_shape can only be read if its data has a type");
  OPFORGE_ASSIGN_OR_RETURN(
      const Expr zeros,
      MakeTodaysCall({"zeros", {}, {{"shape", Take(call, "out_shape")}, {"dtype", *dtype}}}, {}));
  call.args = {zeros, call.args[1], call.args[0]};
  call.fields["mode"] = "add";
  return absl::OkStatus();
}

struct Change {
  std::string_view op;
  // The last release whose calls may need it.
  int last_release;
  absl::Status (*apply)(SavedCall& call);
  std::string_view new_name = {};
  // False if it is only about fields at their default.
  bool in_text = true;
};

constexpr Change kChanges[] = {
    {"contrib_reverse_reshape", 7, Reshape},
    {"dyn.image.resize", kNewestRelease, Resize, "dyn.image.resize2d"},
    {"dyn.image.resize2d", kNewestRelease, Resize},
    {"dyn.nn.pad", 7, Pad, {}, false},
    {"dyn.nn.upsampling", kNewestRelease, Resampling},
    {"dyn.nn.upsampling3d", kNewestRelease, Resampling},
    {"dyn.reshape", 7, Reshape, {}, false},
    {"image.resize", kNewestRelease, Resize, "image.resize2d"},
    {"image.resize1d", kNewestRelease, Resampling},
    {"image.resize2d", kNewestRelease, Resampling},
    {"image.resize3d", kNewestRelease, Resize},
    {"nn.batch_matmul", kNewestRelease, BatchMatmul},
    {"nn.conv1d_transpose", 11, TransposedConvolution},
    {"nn.conv2d_transpose", 11, TransposedConvolution},
    {"nn.conv3d_transpose", 11, TransposedConvolution},
    {"nn.pad", 7, Pad},
    {"nn.upsampling", kNewestRelease, Resampling},
    {"nn.upsampling3d", kNewestRelease, Resampling},
    {"qnn.conv2d_transpose", 11, TransposedConvolution},
    {"qnn.leaky_relu", 9, QuantizedLeakyRelu},
    {"reshape", 7, Reshape, {}, false},
    {"scatter_nd", 7, ScatterNd},
    {"vision.get_valid_counts", 7, GetValidCounts},
    {"vision.non_max_suppression", 7, NonMaxSuppression},
};

const Change* ChangeOf(std::string_view op) {
  const Change* change = std::ranges::find(kChanges, op, &Change::op);
  return change != std::end(kChanges) ? change : nullptr;
}

absl::StatusOr<Attrs> AttrsOf(const SavedCall& call, const Op& op) {
  LenientAttrsBuilder builder(*op.attrs_type(), op.unused_fields());
  for (const auto& [name, value] : call.fields) {
    OPFORGE_ASSIGN_OR_RETURN(const Field* field, builder.Select(name));
    if (field == nullptr) continue;
    OPFORGE_RETURN_IF_ERROR(
        builder.Set(*field, TodaysValue(*op.attrs_type(), name, value, call.release)));
  }
  return std::move(builder).Finish();
}

}  // namespace

std::optional<std::string_view> ChangedOp(std::string_view op, int release, bool in_text) {
  const Change* change = ChangeOf(op);
  if (change == nullptr || release > change->last_release || (in_text && !change->in_text)) {
    return std::nullopt;
  }
  return change->new_name.empty() ? change->op : change->new_name;
}

absl::StatusOr<Expr> MakeTodaysCall(SavedCall call, Ref<Span> span) {
  const std::string_view saved_name = call.op;
  const auto failed = [&](const absl::Status& status) {
    return AtSpan(Annotate(status, absl::StrCat(saved_name, ": ")), span);
  };
  if (const Change* change = ChangeOf(call.op)) {
    if (const absl::Status status = change->apply(call); !status.ok()) return failed(status);
    if (!change->new_name.empty()) call.op = change->new_name;
  }
  OPFORGE_ASSIGN_OR_RETURN(const Ref<Op> op, Op::Get(call.op));
  absl::StatusOr<Attrs> attrs = AttrsOf(call, *op);
  if (!attrs.ok()) return failed(attrs.status());
  return Call::Make(op, call.args, *std::move(attrs), std::move(span));
}

bool IsRetiredNumber(std::string_view field) {
  constexpr std::string_view kFields[] = {"bicubic_alpha",   "bicubic_exclude", "iou_threshold",
                                          "max_output_size", "pad_value",       "reverse",
                                          "score_threshold"};
  return std::ranges::count(kFields, field) > 0;
}

Value TodaysValue(const AttrsType& type, std::string_view field, Value value, int release) {
  const auto* layout = field == "kernel_layout" ? value.As<std::string>() : nullptr;
  for (const auto& [key, corrected_in] : kLayoutCorrections) {
    if (layout != nullptr && key == type.type_key && release < corrected_in) {
      return absl::StrReplaceAll(*layout, {{"I", "O"}, {"O", "I"}, {"i", "o"}, {"o", "i"}});
    }
  }
  return value;
}

}  // namespace opforge::files
