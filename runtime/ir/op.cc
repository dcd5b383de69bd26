#include "opforge/ir/op.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_join.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"
#include "opforge/ir/rule_runner.h"
#include "runtime/ir/registry.h"

namespace opforge {
namespace {

absl::Status WrongArity(const Op& op, size_t given) {
  const OpInfo& info = op.info();
  std::string wanted = absl::StrCat(info.num_inputs, info.num_inputs == 1 ? " input" : " inputs");
  if (info.num_optional_inputs > 0) {
    wanted = absl::StrCat(info.num_inputs - info.num_optional_inputs, " to ", wanted);
  }
  if (!info.arguments.empty()) {
    const auto name = [](std::string* out, const Argument& argument) { *out += argument.name; };
    absl::StrAppend(&wanted, " (", absl::StrJoin(info.arguments, ", ", name), ")");
  }
  return TypeCheckError(op.name(), " takes ", wanted, ", not ", given);
}

}  // namespace

const Op* Op::Find(std::string_view name) {
  Op* const* found = Registry::Get().ops.Find(name);
  return found != nullptr ? *found : nullptr;
}

absl::StatusOr<Ref<Op>> Op::Get(std::string_view name) {
  if (const Op* op = Find(name)) return Ref<Op>(op);
  OPFORGE_RETURN_IF_ERROR(LoadLikelyOpSet(name));
  if (LoadOpSetsUntil([&] { return Find(name) != nullptr; })) return Ref<Op>(Find(name));
  std::vector<std::string_view> names;
  for (const Op* op : List()) names.emplace_back(op->name());
  return absl::NotFoundError(absl::StrCat("there is no op ", StringLiteral(name), HowToLoad(name),
                                          DidYouMean(name, names)));
}

const Op* Op::Find(std::string_view name, int64_t version) {
  const Op* op = Find(name);
  if (op == nullptr || (op->op_set() != nullptr && version > op->op_set()->version)) return nullptr;
  if (op->versions().Contains(version)) return op;
  for (const Op* form : op->info().earlier) {
    if (form->versions().Contains(version)) return form;
  }
  return nullptr;
}

absl::StatusOr<Ref<Op>> Op::Get(std::string_view name, int64_t version) {
  OPFORGE_ASSIGN_OR_RETURN(const Ref<Op> op, Get(name));
  if (const Op* form = Find(name, version)) return Ref<Op>(form);
  const OpSetDescriptor* set = op->op_set();
  if (set == nullptr || version < 1)
    return ValueError("there is no version ", version, " of ", name);
  if (version > set->version) {
    return absl::NotFoundError(absl::StrCat(name, " of version ", version,
                                            " is newer than the op set ", set->name,
                                            ", which is at version ", set->version));
  }
  std::string when = absl::StrCat("it ended in version ", op->until());
  if (version < op->since()) when = absl::StrCat("it came in version ", op->since());
  for (const Op* form : std::views::reverse(op->info().earlier)) {
    if (version < form->since()) when = absl::StrCat("it came in version ", form->since());
  }
  return absl::NotFoundError(absl::StrCat("version ", version, " of the op set ", set->name,
                                          " has no ", name, "; ", when));
}

std::vector<const Op*> Op::List() {
  std::vector<const Op*> all;
  Registry::Get().ops.ForEach([&](std::string_view name, const Op* op) {
    if (name == op->name()) all.push_back(op);
  });
  std::ranges::sort(all, {}, &Op::name);
  return all;
}

GenericOpMap Op::GetGenericAttr(std::string_view name) {
  OpAttrColumn* const* found = Registry::Get().columns.Find(name);
  return GenericOpMap(found != nullptr ? *found : nullptr);
}

std::vector<std::string_view> Op::ListAttrs() const {
  std::vector<std::string_view> names;
  Registry::Get().columns.ForEach([&](std::string_view name, const OpAttrColumn* column) {
    if (column->Get(*this) != nullptr) names.push_back(name);
  });
  std::ranges::sort(names);
  return names;
}

const AttrsType* Op::attrs_type() const {
  const OpInfo& current = info();
  if (current.attrs_type != nullptr || current.attrs_type_key.empty()) return current.attrs_type;
  return FindAttrsType(current.attrs_type_key);
}

int32_t Op::attrs_type_index() const {
  const Registry::StructEntry* entry = Registry::Get().structs.Find(attrs_type_key());
  return entry != nullptr ? entry->index : -1;
}

Ref<FuncType> Op::op_type() const {
  const OpInfo& current = info();
  if (current.relation.function == nullptr) return nullptr;
  const size_t count = current.num_inputs >= 0 ? current.num_inputs : current.arguments.size();
  std::vector<Ref<TypeVar>> params;
  params.reserve(count + 1);
  for (size_t i = 0; i < count; ++i) params.push_back(TypeVar::Make(absl::StrCat("in", i)));
  params.push_back(TypeVar::Make("out"));
  const std::vector<Type> all(params.begin(), params.end());
  return FuncType::Make({all.begin(), all.end() - 1}, all.back(), std::move(params),
                        {{current.relation.name, all}})
      .value_or(nullptr);
}

absl::StatusOr<Attrs> Op::PrepareCall(size_t num_args, Attrs attrs) const {
  const OpInfo& current = info();
  const auto count = static_cast<int64_t>(num_args);
  if (current.num_inputs >= 0 &&
      (count > current.num_inputs || count < current.num_inputs - current.num_optional_inputs)) {
    return WrongArity(*this, num_args);
  }
  if (current.attrs_type_key.empty()) {
    if (attrs) return WrongKindError(name_, " takes no attrs, but got ", NameOf(attrs.type()));
    return attrs;
  }
  const AttrsType* type = attrs_type();
  if (type == nullptr || (attrs && &attrs.type() != type)) {
    return WrongKindError(
        name_, " takes ", current.attrs_type_key,
        type == nullptr ? ", which is not registered" : absl::StrCat(", not ", attrs.type_key()));
  }
  const auto is_reset = [&](uint32_t index) {
    const Field& field = type->fields[index];
    return !field.required &&
           StoredEqual(*field.type, attrs.data(field), FieldOf(DefaultsOf(*type), field));
  };
  if (attrs && std::ranges::all_of(unused_fields(), is_reset)) return attrs;
  AttrsBuilder builder = attrs ? AttrsBuilder(attrs) : AttrsBuilder(*type);
  builder.Reset(unused_fields());
  absl::StatusOr<Attrs> prepared = std::move(builder).Finish();
  if (!prepared.ok()) return Annotate(prepared.status(), name_ + ": ");
  return prepared;
}

absl::Status Op::ApplyRelation(const Attrs& attrs, TypeReporter& reporter) const {
  const TypeRelationFn& relation = info().relation.function;
  if (relation == nullptr) return absl::OkStatus();
  absl::Status status = relation(reporter.types(), attrs, reporter);
  if (status.ok()) return status;
  const std::string call = DescribeCall(reporter.types().first(reporter.num_inputs()), attrs);
  return AsTypeCheckError(Annotate(status, name_ + ": ", "\n  in " + call));
}

absl::StatusOr<bool> Op::HasEffects(absl::Span<const Expr> args, const Attrs& attrs) const {
  const Value* stateful = GetGenericAttr(kStatefulAttr)[*this];
  if (stateful != nullptr && *stateful != Value(false) && *stateful != Value(0)) return true;
  if (extras().effects == nullptr) return extras().has_effects;
  const absl::StatusOr<bool> answer = info().runner->effects(*info().descriptor, attrs, args);
  if (!answer.ok()) return AsTypeCheckError(Annotate(answer.status(), name_ + ": "));
  return *answer;
}

std::string Op::DescribeCall(absl::Span<const Type> args, const Attrs& attrs) const {
  std::vector<std::string> parts;
  for (const Type& arg : args) parts.push_back(ToString(arg));
  attrs.VisitNonDefaultFields([&](const Field& field, const Value& value) {
    if (std::ranges::count(unused_fields(), &field - attrs.type().fields.data()) == 0) {
      parts.push_back(absl::StrCat(field.name, "=", value.ToString()));
    }
  });
  return absl::StrCat(name_, "(", absl::StrJoin(parts, ", "), ")");
}

const Value* GenericOpMap::operator[](const ExprNode& op) const {
  const Op* key = op.As<Op>();
  return column_ != nullptr && key != nullptr ? column_->Get(*key) : nullptr;
}

absl::Status GenericOpMap::CheckAll(std::string_view name, bool (*accepts)(const Value&)) const {
  absl::Status status;
  Registry::Get().ops.ForEach([&](std::string_view, const Op* op) {
    const Value* value = (*this)[*op];
    if (value != nullptr && status.ok() && !accepts(*value)) {
      status = WrongKindError(op->name(), ": ", name, " is ", value->ToString(),
                              ", which is not of the type that was asked for");
    }
  });
  return status;
}

}  // namespace opforge
