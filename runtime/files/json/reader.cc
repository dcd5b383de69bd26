#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opforge/files/json.h"
#include "opforge/files/json/program.h"
#include "opforge/files/json/values.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/other_formats.h"
#include "opforge/files/support/versions.h"
#include "opforge/ir/op.h"

namespace opforge {
namespace files {
namespace {

absl::StatusOr<Ref<Source>> ReadSource(const Json& json) {
  OPFORGE_ASSIGN_OR_RETURN(std::string name, ReadString(json));
  return Source::Make(std::move(name));
}

absl::StatusOr<std::string_view> TagOf(const Json& entry) {
  OPFORGE_ASSIGN_OR_RETURN(const auto parts, entry.AsArray(2, 6));
  return parts[0].AsString();
}

template <typename T>
T TakeFirst(std::span<const T>& items) {
  return std::exchange(items, items.subspan(1)).front();
}

class Reader {
 public:
  // The variables of `shared` stand in for the file's own, as far as they go.
  Reader(const Json& file, const JsonParts& shared)
      : file_(file), shared_vars_(shared.vars), shared_type_vars_(shared.type_vars) {}

  absl::StatusOr<Object> Read(const WeightSource& source) {
    OPFORGE_RETURN_IF_ERROR(CheckJsonHeader(file_));
    OPFORGE_RETURN_IF_ERROR(file_.CheckKeys({"format", "version", "sets", "root", "types", "attrs",
                                             "nodes", "sources", "spans", "weights", "tensors"}));
    OPFORGE_RETURN_IF_ERROR(ReadSets());
    OPFORGE_ASSIGN_OR_RETURN(tensors_, ReadTensors(file_, source));
    OPFORGE_RETURN_IF_ERROR(ReadTable(file_, "sources", sources_, ReadSource));
    OPFORGE_RETURN_IF_ERROR(
        ReadTable(file_, "types", types_, [&](const Json& j) { return ReadType(j); }));
    OPFORGE_ASSIGN_OR_RETURN(saved_attrs_, file_.ArrayAt("attrs"));
    attrs_.resize(saved_attrs_.size());
    OPFORGE_RETURN_IF_ERROR(
        ReadTable(file_, "spans", spans_, [&](const Json& j) { return ReadSpan(j); }));
    OPFORGE_RETURN_IF_ERROR(
        ReadTable(file_, "nodes", nodes_, [&](const Json& j) { return ReadNode(j); }));
    if (next_span_ < spans_.size()) {
      return ValueError("spans[", next_span_, "]: its node is out of range or out of order");
    }
    absl::StatusOr<Object> root = ReadRoot(file_["root"]);
    if (!root.ok()) return Annotate(root.status(), "root: ");
    return root;
  }

 private:
  struct NodeSpan {
    size_t node;
    Ref<Span> span;
  };

  absl::Status ReadSets() {
    if (file_["version"].integer() == 1) ops_.AssumeFirstVersions();
    OPFORGE_ASSIGN_OR_RETURN(const auto entries, file_.ArrayAt("sets"));
    for (const Json& entry : entries) {
      OPFORGE_ASSIGN_OR_RETURN(const auto pair, entry.AsArray(2, 2));
      OPFORGE_ASSIGN_OR_RETURN(const std::string name, ReadString(pair[0]));
      OPFORGE_ASSIGN_OR_RETURN(const int64_t version, pair[1].AsInt());
      OPFORGE_RETURN_IF_ERROR(ops_.Record(name, version));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Object> ReadRoot(const Json& root) {
    OPFORGE_ASSIGN_OR_RETURN(const auto members, root.AsObject());
    if (!root["module"].is_null()) return ReadModule(root);
    OPFORGE_RETURN_IF_ERROR(root.CheckKeys({"expr", "type", "attrs"}));
    if (members.size() != 1) return ValueError("expected one of module, expr, type and attrs");
    const auto& [kind, index] = members[0];
    if (kind == "expr") return NodeAt(index);
    if (kind == "type") return EntryOf(types_, index, "types");
    return AttrsAt(index);
  }

  absl::StatusOr<Module> ReadModule(const Json& root) {
    OPFORGE_RETURN_IF_ERROR(root.CheckKeys({"module", "attributes"}));
    OPFORGE_ASSIGN_OR_RETURN(const auto entries, root.ArrayAt("module"));
    Module::Functions functions;
    for (const Json& entry : entries) {
      OPFORGE_ASSIGN_OR_RETURN(const auto pair, entry.AsArray(2, 2));
      OPFORGE_ASSIGN_OR_RETURN(const std::string name, ReadString(pair[0]));
      OPFORGE_ASSIGN_OR_RETURN(Ref<Function> function, NodeOfKind<Function>(pair[1]));
      if (!functions.emplace(name, std::move(function)).second) {
        return ValueError("the function ", Quoted(name), " is given twice");
      }
    }
    for (const GlobalVar* global : typed_globals_) {
      const auto at = functions.find(global->name());
      if (at == functions.end()) return ValueError("there is no function ", Quoted(global->name()));
      if (!TypesEqual(global->checked_type(), at->second->checked_type())) {
        return TypeCheckError("the stored type of ", Quoted(global->name()), " is ",
                              ToString(global->checked_type()), ", but the function has type ",
                              ToString(at->second->checked_type()));
      }
    }
    OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, AttrsOrNull(root["attributes"]));
    return Module::Make(std::move(functions), std::move(attrs), ops_.versions());
  }

  absl::StatusOr<NodeSpan> ReadSpan(const Json& json) {
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(6, 9));
    OPFORGE_ASSIGN_OR_RETURN(const int64_t node, parts[0].AsInt());
    OPFORGE_ASSIGN_OR_RETURN(Ref<Source> source, EntryOf(sources_, parts[1], "sources"));
    int32_t place[4];
    for (int i = 0; i < 4; ++i) {
      OPFORGE_ASSIGN_OR_RETURN(const int64_t number, parts[2 + i].AsInt());
      if (!std::in_range<int32_t>(number)) return parts[2 + i].IsNot("a line or a column");
      place[i] = static_cast<int32_t>(number);
    }
    Ref<Span> span = Span::Make(std::move(source), place[0], place[1], place[2], place[3]);
    if (parts.size() > 6) {
      OPFORGE_ASSIGN_OR_RETURN(Label label, ReadLabel(parts.subspan(6)));
      span = Span::WithLabel(span, std::move(label));
    }
    return NodeSpan{static_cast<size_t>(node), std::move(span)};
  }

  absl::StatusOr<Label> ReadLabel(std::span<const Json> parts) {
    if (parts.size() < 2) return ValueError("a label needs a name and a list of results");
    Label label;
    OPFORGE_ASSIGN_OR_RETURN(label.name, ReadString(parts[0]));
    OPFORGE_ASSIGN_OR_RETURN(label.results, ReadEach<std::string>(parts[1], ReadString));
    OPFORGE_ASSIGN_OR_RETURN(label.metadata, AttrsOrNull(parts.size() > 2 ? parts[2] : Json()));
    if (label.metadata && label.metadata.As<DictAttrs>() == nullptr) {
      return ValueError("the metadata of a label must be a DictAttrs");
    }
    return label;
  }

  absl::StatusOr<Type> ReadType(const Json& json) {
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view tag, TagOf(json));
    if (tag == "tensor") {
      OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(3, 3));
      if (!parts[2].is_null()) return ReadTensorType(parts[1], parts[2]);
      OPFORGE_ASSIGN_OR_RETURN(const DType dtype, ReadDType(parts[1]));
      return UnrankedType::Make(dtype);
    }
    if (tag == "function") return ReadFuncType(json);
    if (tag == "sequence" || tag == "optional") {
      OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(2, 2));
      OPFORGE_ASSIGN_OR_RETURN(Type element, EntryOf(types_, parts[1], "types"));
      return MakeContainerType(tag == "sequence" ? TypeKind::kSequence : TypeKind::kOptional,
                               {std::move(element)});
    }
    if (tag != "var" && tag != "tuple") return ValueError("unknown kind of type ", Quoted(tag));
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(2, 2));
    if (tag == "var") {
      OPFORGE_ASSIGN_OR_RETURN(std::string name, ReadString(parts[1]));
      if (!shared_type_vars_.empty()) return TakeFirst(shared_type_vars_);
      return TypeVar::Make(std::move(name));
    }
    OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> fields, TypesAt(parts[1]));
    return TupleType::Make(std::move(fields));
  }

  absl::StatusOr<Type> ReadFuncType(const Json& json) {
    const auto read_constraint = [&](const Json& item) -> absl::StatusOr<TypeConstraint> {
      OPFORGE_ASSIGN_OR_RETURN(const auto pair, item.AsArray(2, 2));
      TypeConstraint constraint;
      OPFORGE_ASSIGN_OR_RETURN(constraint.name, ReadString(pair[0]));
      OPFORGE_ASSIGN_OR_RETURN(constraint.args, TypesAt(pair[1]));
      return constraint;
    };
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(5, 5));
    OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> args, TypesAt(parts[1]));
    OPFORGE_ASSIGN_OR_RETURN(Type result, EntryOf(types_, parts[2], "types"));
    OPFORGE_ASSIGN_OR_RETURN(auto params, TypeVarsAt(parts[3]));
    OPFORGE_ASSIGN_OR_RETURN(auto constraints, ReadEach<TypeConstraint>(parts[4], read_constraint));
    return FuncType::Make(std::move(args), std::move(result), std::move(params),
                          std::move(constraints));
  }

  absl::StatusOr<Expr> ReadNode(const Json& json) {
    Ref<Span> span;
    if (next_span_ < spans_.size() && spans_[next_span_].node == nodes_.size()) {
      span = std::move(spans_[next_span_++].span);
    }
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view tag, TagOf(json));
    if (tag == "call") return ReadCall(json, std::move(span));
    if (tag == "var" || tag == "global") return ReadVariable(tag, json, std::move(span));
    if (tag == "let" || tag == "if") return ReadLetOrIf(tag, json, std::move(span));
    if (tag == "function") return ReadFunction(json, std::move(span));
    if (tag == "item") {
      OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(3, 3));
      OPFORGE_ASSIGN_OR_RETURN(const Expr tuple, NodeAt(parts[1]));
      OPFORGE_ASSIGN_OR_RETURN(const int64_t index, parts[2].AsInt());
      return TupleGetItem::Make(tuple, index, std::move(span));
    }
    if (tag == "op") return ReadOp(json);
    if (tag != "constant" && tag != "tuple") {
      return ValueError("unknown kind of node ", Quoted(tag));
    }
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(2, 2));
    if (tag == "constant") {
      OPFORGE_ASSIGN_OR_RETURN(Tensor data, EntryOf(tensors_, parts[1], "tensors"));
      return Constant::Make(std::move(data), std::move(span));
    }
    OPFORGE_RETURN_IF_ERROR(ReadOperands(parts[1]));
    return Tuple::Make(operands_, std::move(span));
  }

  absl::StatusOr<Expr> ReadOp(const Json& json) {
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(2, 3));
    OPFORGE_ASSIGN_OR_RETURN(const std::string name, ReadString(parts[1]));
    if (parts.size() == 2) return ops_.Get(name);
    OPFORGE_ASSIGN_OR_RETURN(const int64_t version, parts[2].AsInt());
    return ops_.Get(name, version);
  }

  absl::StatusOr<Expr> ReadCall(const Json& json, Ref<Span> span) {
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(3, 4));
    OPFORGE_ASSIGN_OR_RETURN(const Expr callee, NodeAt(parts[1]));
    OPFORGE_RETURN_IF_ERROR(ReadOperands(parts[2]));
    // Since the file was saved, the name of the op's struct may have passed to a later form's.
    const Op* op = callee->As<Op>();
    const bool has_versions = op != nullptr && op->op_set() != nullptr && op->op_set()->version > 1;
    const AttrsType* type = has_versions ? op->attrs_type() : nullptr;
    OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, AttrsOrNull(parts.size() > 3 ? parts[3] : Json(), type));
    return Call::Make(callee, operands_, std::move(attrs), std::move(span));
  }

  absl::StatusOr<Expr> ReadVariable(std::string_view tag, const Json& json, Ref<Span> span) {
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(2, 3));
    OPFORGE_ASSIGN_OR_RETURN(std::string name, ReadString(parts[1]));
    OPFORGE_ASSIGN_OR_RETURN(Type type, TypeOrNull(parts.size() > 2 ? parts[2] : Json()));
    if (tag == "var" && !shared_vars_.empty()) return TakeFirst(shared_vars_);
    if (tag == "var") return Var::Make(std::move(name), std::move(type), std::move(span));
    Ref<GlobalVar> global = GlobalVar::Make(std::move(name), std::move(type), std::move(span));
    if (global->checked_type()) typed_globals_.push_back(global.get());
    return global;
  }

  absl::StatusOr<Expr> ReadLetOrIf(std::string_view tag, const Json& json, Ref<Span> span) {
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(4, 4));
    OPFORGE_ASSIGN_OR_RETURN(const Expr second, NodeAt(parts[2]));
    OPFORGE_ASSIGN_OR_RETURN(const Expr third, NodeAt(parts[3]));
    if (tag == "let") {
      OPFORGE_ASSIGN_OR_RETURN(const Ref<Var> var, NodeOfKind<Var>(parts[1]));
      return Let::Make(var, second, third, std::move(span));
    }
    OPFORGE_ASSIGN_OR_RETURN(const Expr cond, NodeAt(parts[1]));
    return If::Make(cond, second, third, std::move(span));
  }

  absl::StatusOr<Expr> ReadFunction(const Json& json, Ref<Span> span) {
    OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(5, 6));
    OPFORGE_RETURN_IF_ERROR(ReadOperands(parts[1]));
    OPFORGE_ASSIGN_OR_RETURN(const Expr body, NodeAt(parts[2]));
    FunctionOptions options{.span = std::move(span)};
    OPFORGE_ASSIGN_OR_RETURN(options.ret_type, TypeOrNull(parts[3]));
    OPFORGE_ASSIGN_OR_RETURN(options.type_params, TypeVarsAt(parts[4]));
    OPFORGE_ASSIGN_OR_RETURN(options.attrs, AttrsOrNull(parts.size() > 5 ? parts[5] : Json()));
    return Function::Make(operands_, body, std::move(options));
  }

  absl::Status ReadOperands(const Json& json) {
    OPFORGE_ASSIGN_OR_RETURN(const auto indices, json.AsArray());
    operands_.resize(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) {
      OPFORGE_ASSIGN_OR_RETURN(operands_[i], NodeAt(indices[i]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Expr> NodeAt(const Json& index) const {
    if (index.kind() == Json::Kind::kInt && std::cmp_equal(index.integer(), nodes_.size())) {
      return ValueError("index ", index.integer(), " is out of range, or makes a cycle");
    }
    return EntryOf(nodes_, index, "nodes");
  }

  template <typename T>
  absl::StatusOr<Ref<T>> NodeOfKind(const Json& index) const {
    OPFORGE_ASSIGN_OR_RETURN(const Expr node, NodeAt(index));
    if (const T* typed = node->As<T>()) return Ref<T>(typed);
    return ValueError("node ", index.integer(), " must be a ", NameOf(T::kKind), ", not a ",
                      NameOf(node->kind()));
  }

  // An entry is read when it is first used, as a struct of `type` if that is given.
  absl::StatusOr<Attrs> AttrsAt(const Json& index, const AttrsType* type = nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(Attrs known, EntryOf(attrs_, index, "attrs"));
    if (known && (type == nullptr || &known.type() == type)) return known;
    const int64_t at = index.integer();
    absl::StatusOr<Attrs> attrs = ReadAttrs(saved_attrs_[at], tensors_, type);
    if (!attrs.ok()) return Annotate(attrs.status(), absl::StrCat("attrs[", at, "]: "));
    return attrs_[at] = *std::move(attrs);
  }

  absl::StatusOr<Attrs> AttrsOrNull(const Json& index, const AttrsType* type = nullptr) {
    return index.is_null() ? Attrs() : AttrsAt(index, type);
  }

  absl::StatusOr<Type> TypeOrNull(const Json& index) const {
    return index.is_null() ? Type() : EntryOf(types_, index, "types");
  }

  absl::StatusOr<std::vector<Type>> TypesAt(const Json& indices) const {
    return ReadEach<Type>(indices, [&](const Json& at) { return EntryOf(types_, at, "types"); });
  }

  absl::StatusOr<std::vector<Ref<TypeVar>>> TypeVarsAt(const Json& indices) const {
    return ReadEach<Ref<TypeVar>>(indices, [&](const Json& at) -> absl::StatusOr<Ref<TypeVar>> {
      OPFORGE_ASSIGN_OR_RETURN(const Type type, EntryOf(types_, at, "types"));
      if (const auto* var = type->As<TypeVar>()) return Ref<TypeVar>(var);
      return ValueError("type ", at.integer(), " must be a type variable");
    });
  }

  const Json& file_;
  std::span<const Ref<Var>> shared_vars_;
  std::span<const Ref<TypeVar>> shared_type_vars_;
  std::vector<Tensor> tensors_;
  std::vector<Ref<Source>> sources_;
  std::vector<Type> types_;
  OpFinder ops_;
  std::span<const Json> saved_attrs_;
  std::vector<Attrs> attrs_;
  std::vector<NodeSpan> spans_;
  size_t next_span_ = 0;
  std::vector<Expr> nodes_;
  std::vector<const GlobalVar*> typed_globals_;
  // Of the node that is being read. A member, so that a node costs no allocation but its own.
  std::vector<Expr> operands_;
};

}  // namespace

absl::Status CheckJsonHeader(const Json& file) {
  if (file["format"].AsString().value_or("") != "opforge") {
    return ValueError(R"(this is not opforge's JSON, which has "format": "opforge")");
  }
  const int64_t version = file["version"].AsInt().value_or(0);
  if (version < 1) return file["version"].IsNot("a format version of 1 or more");
  if (version <= kJsonVersion) return absl::OkStatus();
  return ValueError("the file has format version ", version, ", newer than version ", kJsonVersion,
                    " that this opforge reads; upgrade opforge");
}

absl::StatusOr<Object> ReadJson(std::string_view json, const WeightSource& source) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(json);
  if (!document.ok() || document->root()["format"].is_null()) {
    OPFORGE_RETURN_IF_ERROR(CheckNoOtherFormat(json, "opforge's JSON"));
  }
  OPFORGE_RETURN_IF_ERROR(document.status());
  return Reader(document->root(), {}).Read(source);
}

}  // namespace files

absl::StatusOr<Object> FromJson(std::string_view json) { return files::ReadJson(json, {}); }

absl::StatusOr<Object> FromJsonParts(const JsonParts& parts) {
  const auto given = [&](const files::Json& /*weights*/,
                         const auto& types) -> absl::StatusOr<std::vector<Tensor>> {
    const auto fits = [](const Ref<TensorType>& type, const Tensor& tensor) {
      return TypesEqual(type.get(), tensor.type().get());
    };
    if (std::ranges::equal(types, parts.tensors, fits)) return parts.tensors;
    return ValueError("the tensors are not those of this JSON");
  };
  OPFORGE_ASSIGN_OR_RETURN(const auto document, files::JsonDocument::Parse(parts.json));
  return files::Reader(document.root(), parts).Read(given);
}

}  // namespace opforge
