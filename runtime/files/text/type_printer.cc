#include "opforge/files/text/type_printer.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/core/limits.h"
#include "opforge/files/text/syntax.h"

namespace opforge::files {
namespace {

constexpr size_t kMaxComment = 1000;

bool IsPlainTypeName(std::string_view name) {
  return IsPlainName(name) && !IsReserved(name) && !ParseDType(name).ok();
}

}  // namespace

std::string Labels::Add(std::string_view name, bool is_plain) {
  const size_t count = ++counts_[name];
  if (count == 1 && is_plain) return std::string(name);
  std::string label;
  AppendQuoted(name, label);
  if (count > 1) absl::StrAppend(&label, "#", count);
  return label;
}

void TypePrinter::Print(const TypeNode& type) {
  if (const auto* tensor = type.As<TensorType>()) {
    PrintTensor(*tensor);
  } else if (const auto* unranked = type.As<UnrankedType>()) {
    absl::StrAppend(&out_, "Tensor[..., ", unranked->dtype(), "]");
  } else if (type.kind() == TypeKind::kSequence || type.kind() == TypeKind::kOptional) {
    out_ += type.kind() == TypeKind::kSequence ? "Sequence[" : "Optional[";
    Print(*AsCompound(type)->parts()[0]);
    out_ += ']';
  } else if (const auto* var = type.As<TypeVar>()) {
    PrintVar(*var, kFree, "");
  } else if (const auto* tuple = type.As<TupleType>()) {
    PrintList(tuple->fields());
    out_ += tuple->fields().size() == 1 ? ",)" : ")";
  } else if (const auto* function = type.As<FuncType>()) {
    met_constraints_ |= !in_comment() && !function->type_constraints().empty();
    out_ += "fn ";
    PrintParams(function->type_params());
    PrintList(function->arg_types());
    out_ += ") -> ";
    Print(*function->ret_type());
  }
}

void TypePrinter::PrintTensor(const TensorType& type) {
  if (type.rank() == 0) {
    out_ += NameOf(type.dtype());
    return;
  }
  // Most of a program's text is this, so it is put together before it is appended.
  char buffer[kMaxRank * 22 + 64];
  char* end = buffer;
  const auto put = [&](std::string_view text) { end = std::ranges::copy(text, end).out; };
  put("Tensor[(");
  for (const Dim& dim : type.shape()) {
    if (&dim != type.shape().data()) put(", ");
    if (dim.is_number()) {
      end = std::to_chars(end, end + 20, dim.number()).ptr;
    } else if (dim.is_unknown()) {
      put("?");
    } else {
      out_.append(buffer, end - buffer).append(AsShown(dim).ToString());
      end = buffer;
    }
  }
  put("), ");
  put(NameOf(type.dtype()));
  put("]");
  out_.append(buffer, end - buffer);
}

// Leaves the parenthesis open.
void TypePrinter::PrintList(std::span<const Type> types) {
  out_ += '(';
  for (const Type& type : types) {
    if (&type != types.data()) out_ += ", ";
    if (in_comment() && out_.size() > comment_end_) {
      out_ += "...";
      break;
    }
    Print(*type);
  }
}

void TypePrinter::PrintParams(std::span<const Ref<TypeVar>> params) {
  for (const Ref<TypeVar>& param : params) {
    out_ += &param == params.data() ? "[" : ", ";
    PrintVar(*param, "", kAgain);
  }
  if (!params.empty()) out_ += ']';
}

void TypePrinter::PrintVar(const TypeVar& var, std::string_view if_new, std::string_view if_known) {
  const auto known = labels_.find(&var);
  if (in_comment()) {
    out_ += known != labels_.end() ? known->second
                                   : Labels().Add(var.name(), IsPlainTypeName(var.name()));
    return;
  }
  const bool is_new = known == labels_.end();
  const std::string_view marker = is_new ? if_new : if_known;
  std::string& label = labels_[&var];
  if (is_new) label = names_.Add(var.name(), IsPlainTypeName(var.name()));
  absl::StrAppend(&out_, marker, marker.empty() ? "" : " ", label);
}

void TypePrinter::PrintComment(const TypeNode& type) {
  absl::StrAppend(&out_, " ", kTypeComment);
  comment_end_ = out_.size() + kMaxComment;
  Print(type);
  comment_end_ = 0;
  out_ += " */";
}

Dim TypePrinter::AsShown(const Dim& dim) {
  if (!in_comment() || !dims::HasGeneratedName(dim)) return dim;
  DimNames names;
  dims::CollectNames(dim, names);
  for (const std::string& name : names) {
    if (!IsGeneratedName(name) || shown_.contains(name)) continue;
    shown_.emplace(name, *Dim::Named(absl::StrCat("_d", shown_.size())));
  }
  return dims::Substitute(dim, shown_).value_or(dim);
}

void TypePrinter::StartOver() {
  names_ = {};
  labels_ = {};
}

}  // namespace opforge::files
