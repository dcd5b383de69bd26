#include "opforge/files/text/value_printer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/writing.h"
#include "opforge/files/text/syntax.h"

namespace opforge::files {
namespace {

constexpr std::string_view kComma = ", ";

}  // namespace

void ValuePrinter::PrintAttrs(const Attrs& attrs) {
  absl::StrAppend(&out_, attrs.type_key(), "(");
  const size_t start = out_.size();
  PrintFields(attrs, {});
  out_.erase(start, kComma.size());
  out_ += ')';
}

void ValuePrinter::PrintCallAttrs(const Op& op, const Attrs& attrs, bool follows) {
  const size_t start = out_.size();
  std::pair key(&op, attrs);
  if (const auto at = known_attrs_.find(key); at != known_attrs_.end()) {
    out_ += at->second;
  } else {
    PrintFields(attrs, op.unused_fields());
    if (EqualMeansAlike(attrs)) known_attrs_.emplace(std::move(key), out_.substr(start));
  }
  if (!follows) out_.erase(start, kComma.size());
}

void ValuePrinter::PrintFields(const Attrs& attrs, std::span<const uint32_t> unused) {
  const auto print = [&](const Field& field, const Value& value) {
    const auto index = static_cast<uint32_t>(&field - attrs.type().fields.data());
    if (std::ranges::find(unused, index) != unused.end()) return;
    absl::StrAppend(&out_, kComma, field.name, "=");
    Print(value, /*in_field=*/true);
  };
  with_defaults_ ? attrs.VisitFields(print) : attrs.VisitNonDefaultFields(print);
}

void ValuePrinter::PrintEntries(const Value::Map& map) {
  bool first = true;
  for (const auto& [key, value] : map) {
    if (!std::exchange(first, false)) out_ += kComma;
    if (IsPlainWord(key)) {
      out_ += key;
    } else {
      AppendQuoted(key, out_);
    }
    out_ += '=';
    Print(value, /*in_field=*/false);
  }
}

void ValuePrinter::PrintLabel(const ExprNode& node) {
  const Label* label = LabelOf(node);
  if (label == nullptr) return;
  Value::Map entries;
  if (!label->name.empty()) entries["name"] = label->name;
  if (!label->results.empty()) {
    entries["results"] = Value::List(label->results.begin(), label->results.end());
  }
  if (label->metadata) entries["metadata"] = DictOf(label->metadata);
  absl::StrAppend(&out_, " ", kLabelStart);
  PrintEntries(entries);
  out_ += '}';
}

void ValuePrinter::PrintReference(const Tensor& tensor) {
  absl::StrAppend(&out_, "meta[", kConstantKind, "][", tensors_.Add(tensor), "]");
}

void ValuePrinter::PrintTagged(std::string_view tag, std::string_view text, bool in_field) {
  if (!in_field) absl::StrAppend(&out_, tag, "(");
  AppendQuoted(text, out_);
  if (!in_field) out_ += ')';
}

void ValuePrinter::Print(const Value& value, bool in_field) {
  if (const auto* integer = value.As<int64_t>()) {
    AppendNumber(*integer, out_);
  } else if (const auto* real = value.As<double>()) {
    AppendExactFloat(*real, out_);
    if (out_.back() != ')') out_ += 'f';
  } else if (const auto* boolean = value.As<bool>()) {
    out_ += *boolean ? "True" : "False";
  } else if (const auto* text = value.As<std::string>()) {
    AppendQuoted(*text, out_);
  } else if (const auto* bytes = value.As<Bytes>()) {
    out_ += 'b';
    AppendQuoted(bytes->data, out_);
  } else if (const auto* dtype = value.As<DType>()) {
    PrintTagged("dtype", NameOf(*dtype), in_field);
  } else if (const auto* dim = value.As<Dim>(); dim != nullptr && dim->is_unknown()) {
    out_ += '?';
  } else if (dim != nullptr) {
    PrintTagged("dim", dim->ToString(), in_field);
  } else if (const auto* index_map = value.As<IndexMap>()) {
    PrintTagged("index_map", index_map->ToString(), in_field);
  } else if (const auto* list = value.As<Value::List>()) {
    out_ += '[';
    for (const Value& item : *list) {
      if (&item != list->data()) out_ += kComma;
      Print(item, in_field);
    }
    out_ += ']';
  } else if (const auto* map = value.As<Value::Map>()) {
    out_ += '{';
    PrintEntries(*map);
    out_ += '}';
  } else if (const auto* tensor = value.As<Tensor>(); tensor != nullptr && *tensor) {
    PrintReference(*tensor);
  } else if (const auto* attrs = value.As<Attrs>(); attrs != nullptr && *attrs) {
    PrintAttrs(*attrs);
  } else {
    out_ += "None";
  }
}

}  // namespace opforge::files
