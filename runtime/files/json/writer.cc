#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/core/value.h"
#include "opforge/files/json.h"
#include "opforge/files/json/program.h"
#include "opforge/files/json/spelling.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/other_formats.h"
#include "opforge/files/support/versions.h"
#include "opforge/files/support/writing.h"
#include "opforge/ir/op.h"
#include "opforge/passes/topology.h"

namespace opforge {
namespace files {
namespace {

// One of the file's tables. Each entry has a line to itself, so that files can be compared.
class Table {
 public:
  explicit Table(std::string_view name) : name_(name) {}

  // Starts an entry, for the caller to append.
  std::string& Add() {
    text_ += size_++ == 0 ? "\n" : ",\n";
    return text_;
  }

  // The index of an entry, which is added unless one with the same text has been interned.
  size_t Intern(const std::string& entry) {
    const auto [at, is_new] = interned_.try_emplace(entry, size_);
    if (is_new) Add() += at->first;
    return at->second;
  }

  size_t size() const { return size_; }
  size_t SizeAsText() const { return name_.size() + text_.size() + 8; }

  void AppendTo(std::string& out) const {
    if (size_ > 0) absl::StrAppend(&out, ",\n\"", name_, "\":[", text_, "]");
  }

 private:
  std::string_view name_;
  std::string text_;
  size_t size_ = 0;
  absl::flat_hash_map<std::string, size_t> interned_;
};

class Writer {
 public:
  explicit Writer(Versioned file)
      : file_(std::move(file)),
        object_(file_.object),
        module_(std::get_if<Module>(&object_)),
        graph_(file_.graph),
        global_types_(GlobalTypesHold()) {}

  absl::StatusOr<std::string> Write(const WeightSink& sink) {
    for (Topology::Id id = 0; id < graph_.size(); ++id) {
      AddNode(id);
      if (const Span* span = graph_.node(id).span().get()) AddSpan(id, *span);
    }
    std::string out = JsonHeader();
    AppendSets(out);
    out += ",\"root\":";
    AppendRoot(out);

    const Table* tables[] = {&types_, &attrs_, &nodes_, &sources_, &spans_};
    size_t size = out.size() + 64;
    for (const Table* table : tables) size += table->SizeAsText();
    out.reserve(size);
    for (const Table* table : tables) table->AppendTo(out);
    OPFORGE_RETURN_IF_ERROR(tensors_.Finish(sink, 0, out));
    return out;
  }

  // Call this after Write.
  void ListVariables(JsonParts& parts) const {
    for (Topology::Id id = 0; id < graph_.size(); ++id) {
      if (const auto* var = graph_.node(id).As<Var>()) parts.vars.emplace_back(var);
    }
    parts.type_vars = type_vars_;
    const auto* expr = std::get_if<Expr>(&object_);
    const auto* type = std::get_if<Type>(&object_);
    if (expr != nullptr && (*expr)->kind() == ExprKind::kVar) parts.vars.clear();
    if (type != nullptr && (*type)->kind() == TypeKind::kVar) parts.type_vars.clear();
  }

 private:
  void AppendSets(std::string& out) const {
    if (file_.versions.empty()) return;
    out += ",\"sets\":";
    AppendArray(file_.versions, out, [&](const auto& entry) {
      out += '[';
      AppendString(entry.first, out);
      absl::StrAppend(&out, ",", entry.second, "]");
    });
  }

  void AppendRoot(std::string& out) {
    if (module_ != nullptr) {
      out += "{\"module\":";
      size_t position = 0;
      AppendArray(module_->functions(), out, [&](const auto& entry) {
        out += '[';
        AppendString(entry.first, out);
        absl::StrAppend(&out, ",", graph_.roots()[position++], "]");
      });
      if (module_->attrs()) absl::StrAppend(&out, ",\"attributes\":", AttrsIndex(module_->attrs()));
    } else if (const auto* type = std::get_if<Type>(&object_)) {
      absl::StrAppend(&out, "{\"type\":", TypeIndex(**type));
    } else if (const auto* attrs = std::get_if<Attrs>(&object_)) {
      absl::StrAppend(&out, "{\"attrs\":", AttrsIndex(*attrs));
    } else {
      absl::StrAppend(&out, "{\"expr\":", graph_.roots()[0]);
    }
    out += '}';
  }

  void AddNode(Topology::Id id) {
    const ExprNode& node = graph_.node(id);
    const absl::Span<const Topology::Id> children = graph_.children(id);
    std::string& out = nodes_.Add();
    const auto append_index = [&](size_t index) {
      out += ',';
      AppendNumber(index, out);
    };
    switch (node.kind()) {
      case ExprKind::kOp:
        out += "[\"op\",";
        AppendString(node.As<Op>()->name(), out);
        if (const auto version = file_.OwnVersionOf(*node.As<Op>())) append_index(*version);
        break;
      case ExprKind::kVar:
        out += "[\"var\",";
        AppendString(node.As<Var>()->name(), out);
        if (node.checked_type()) append_index(TypeIndex(*node.checked_type()));
        break;
      case ExprKind::kGlobalVar:
        out += "[\"global\",";
        AppendString(node.As<GlobalVar>()->name(), out);
        if (node.checked_type() && global_types_) append_index(TypeIndex(*node.checked_type()));
        break;
      case ExprKind::kConstant:
        out += "[\"constant\"";
        append_index(tensors_.Add(node.As<Constant>()->data()));
        break;
      case ExprKind::kCall:
        out += "[\"call\"";
        append_index(children[0]);
        out += ',';
        AppendNumbers(children.subspan(1), out);
        if (const Attrs& attrs = node.As<Call>()->attrs()) append_index(AttrsIndex(attrs));
        break;
      case ExprKind::kTuple:
        out += "[\"tuple\",";
        AppendNumbers(children, out);
        break;
      case ExprKind::kTupleGetItem:
        out += "[\"item\"";
        append_index(children[0]);
        append_index(node.As<TupleGetItem>()->index());
        break;
      case ExprKind::kLet:
      case ExprKind::kIf:
        out += node.kind() == ExprKind::kLet ? "[\"let\"" : "[\"if\"";
        for (const Topology::Id child : children) append_index(child);
        break;
      case ExprKind::kFunction:
        out += "[\"function\",";
        AppendNumbers(children.first(children.size() - 1), out);
        append_index(children.back());
        AppendFunctionOptions(*node.As<Function>(), out);
        break;
    }
    out += ']';
  }

  // Replacing a function of a module leaves its callers with the old type. Then no global's type is
  // saved, as any of them may have been worked out from that one.
  bool GlobalTypesHold() const {
    for (Topology::Id id = 0; module_ != nullptr && id < graph_.size(); ++id) {
      const auto* global = graph_.node(id).As<GlobalVar>();
      if (global == nullptr || !global->checked_type()) continue;
      const auto at = module_->functions().find(global->name());
      if (at == module_->functions().end()) return false;
      if (!TypesEqual(at->second->checked_type(), global->checked_type())) return false;
    }
    return true;
  }

  void AppendFunctionOptions(const Function& function, std::string& out) {
    out += ',';
    AppendTypeOrNull(function.ret_type().get(), out);
    out += ',';
    AppendTypes(function.type_params(), out);
    if (function.attrs()) absl::StrAppend(&out, ",", AttrsIndex(function.attrs()));
  }

  void AddSpan(Topology::Id id, const Span& span) {
    const auto [at, is_new] = source_indices_.try_emplace(span.source.get());
    if (is_new) {
      std::string name;
      AppendString(span.source->name, name);
      at->second = static_cast<int64_t>(sources_.Intern(name));
    }
    const int64_t entry[] = {id,          at->second,    span.line,
                             span.column, span.end_line, span.end_column};
    std::string& out = spans_.Add();
    AppendNumbers(entry, out);
    if (span.label == nullptr) return;
    out.back() = ',';
    AppendString(span.label->name, out);
    out += ',';
    AppendStrings(span.label->results, out);
    if (span.label->metadata) absl::StrAppend(&out, ",", AttrsIndex(span.label->metadata));
    out += ']';
  }

  void AppendTypeOrNull(const TypeNode* type, std::string& out) {
    if (type == nullptr) {
      out += "null";
    } else {
      AppendNumber(TypeIndex(*type), out);
    }
  }

  template <typename Range>
  void AppendTypes(const Range& types, std::string& out) {
    AppendArray(types, out, [&](const auto& type) { AppendTypeOrNull(type.get(), out); });
  }

  size_t TypeIndex(const TypeNode& type) {
    if (const auto at = type_indices_.find(&type); at != type_indices_.end()) return at->second;
    if (const auto* var = type.As<TypeVar>()) {
      // Never interned: two variables of one name are still two.
      type_vars_.emplace_back(var);
      std::string& out = types_.Add();
      out += "[\"var\",";
      AppendString(var->name(), out);
      out += ']';
      return type_indices_[&type] = types_.size() - 1;
    }
    const size_t index = types_.Intern(TypeEntry(type));
    return type_indices_[&type] = index;
  }

  std::string TypeEntry(const TypeNode& type) {
    std::string out;
    if (const auto* tensor = type.As<TensorType>()) {
      absl::StrAppend(&out, R"(["tensor",")", tensor->dtype(), "\",");
      AppendArray(tensor->shape(), out, [&](const Dim& dim) {
        if (dim.is_symbolic()) return AppendString(dim.ToString(), out);
        out += dim.is_unknown() ? "null" : dim.ToString();
      });
    } else if (const auto* unranked = type.As<UnrankedType>()) {
      absl::StrAppend(&out, R"(["tensor",")", unranked->dtype(), "\",null");
    } else if (const auto* sequence = type.As<SequenceType>()) {
      absl::StrAppend(&out, "[\"sequence\",", TypeIndex(*sequence->element()));
    } else if (const auto* optional = type.As<OptionalType>()) {
      absl::StrAppend(&out, "[\"optional\",", TypeIndex(*optional->element()));
    } else if (const auto* tuple = type.As<TupleType>()) {
      out += "[\"tuple\",";
      AppendTypes(tuple->fields(), out);
    } else if (const auto* function = type.As<FuncType>()) {
      out += "[\"function\",";
      AppendTypes(function->arg_types(), out);
      out += ',';
      AppendTypeOrNull(function->ret_type().get(), out);
      out += ',';
      AppendTypes(function->type_params(), out);
      out += ',';
      AppendArray(function->type_constraints(), out, [&](const TypeConstraint& constraint) {
        out += '[';
        AppendString(constraint.name, out);
        out += ',';
        AppendTypes(constraint.args, out);
        out += ']';
      });
    }
    out += ']';
    return out;
  }

  size_t AttrsIndex(const Attrs& attrs) {
    if (const auto at = attrs_indices_.find(attrs); at != attrs_indices_.end()) return at->second;
    std::string entry;
    AppendAttrs(attrs, entry);
    const size_t index = attrs_.Intern(entry);
    if (EqualMeansAlike(attrs)) attrs_indices_.emplace(attrs, index);
    return index;
  }

  void AppendAttrs(const Attrs& attrs, std::string& out) {
    out += '[';
    AppendString(attrs.type_key(), out);
    out += ",{";
    bool first = true;
    attrs.VisitFields([&](const Field& field, const Value& value) {
      absl::StrAppend(&out, std::exchange(first, false) ? "\"" : ",\"", field.name, "\":");
      AppendValue(value, out);
    });
    out += "}]";
  }

  void AppendValue(const Value& value, std::string& out) {
    if (const auto* integer = value.As<int64_t>()) return AppendNumber(*integer, out);
    if (const auto* real = value.As<double>()) return AppendFloat(*real, out);
    if (const auto* text = value.As<std::string>()) return AppendString(*text, out);
    if (const auto* bytes = value.As<Bytes>()) return AppendTaggedBase64("bytes", bytes->data, out);
    if (const auto* dtype = value.As<DType>()) return AppendTagged("dtype", NameOf(*dtype), out);
    if (const auto* dim = value.As<Dim>()) return AppendTagged("dim", dim->ToString(), out);
    if (const auto* map = value.As<IndexMap>()) {
      AppendTagged("index_map", map->ToString(), out);
    } else if (const auto* boolean = value.As<bool>()) {
      out += *boolean ? "true" : "false";
    } else if (const auto* list = value.As<Value::List>()) {
      AppendArray(*list, out, [&](const Value& item) { AppendValue(item, out); });
    } else if (const auto* tensor = value.As<Tensor>(); tensor != nullptr && *tensor) {
      absl::StrAppend(&out, "{\"tensor\":", tensors_.Add(*tensor), "}");
    } else if (const auto* attrs = value.As<Attrs>(); attrs != nullptr && *attrs) {
      out += "{\"attrs\":";
      AppendAttrs(*attrs, out);
      out += '}';
    } else if (const auto* entries = value.As<Value::Map>()) {
      out += "{\"map\":";
      AppendArray(*entries, out, [&](const auto& entry) {
        out += '[';
        AppendString(entry.first, out);
        out += ',';
        AppendValue(entry.second, out);
        out += ']';
      });
      out += '}';
    } else {
      out += "null";
    }
  }

  Versioned file_;
  const Object& object_;
  const Module* module_;
  const Topology& graph_;
  bool global_types_;

  Table types_{"types"}, attrs_{"attrs"}, nodes_{"nodes"}, sources_{"sources"}, spans_{"spans"};
  TensorTable tensors_;
  std::vector<Ref<TypeVar>> type_vars_;
  absl::flat_hash_map<const TypeNode*, size_t> type_indices_;
  absl::flat_hash_map<Attrs, size_t> attrs_indices_;
  absl::flat_hash_map<const Source*, int64_t> source_indices_;
};

}  // namespace

std::string JsonHeader() { return absl::StrCat(kJsonStart, "\"version\":", kJsonVersion); }

absl::StatusOr<std::string> WriteJson(const Object& object, const WeightSink& sink) {
  OPFORGE_ASSIGN_OR_RETURN(Versioned file, Versioned::Settled(object));
  return Writer(std::move(file)).Write(sink);
}

}  // namespace files

absl::StatusOr<std::string> ToJson(const Object& object) { return files::WriteJson(object, {}); }

absl::StatusOr<JsonParts> ToJsonParts(const Object& object) {
  OPFORGE_ASSIGN_OR_RETURN(files::Versioned file, files::Versioned::AsItIs(object));
  JsonParts parts;
  files::Writer writer(std::move(file));
  OPFORGE_ASSIGN_OR_RETURN(parts.json, writer.Write([&](std::span<const Tensor> tensors) {
    parts.tensors.assign(tensors.begin(), tensors.end());
    return "null";
  }));
  writer.ListVariables(parts);
  return parts;
}

}  // namespace opforge
