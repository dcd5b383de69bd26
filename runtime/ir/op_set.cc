#include "opforge/ir/op_set.h"

#include <dlfcn.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "opforge/core/literals.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/rule_runner.h"
#include "runtime/ir/registry.h"

namespace opforge {
namespace {

constexpr int32_t kSchemaLevel = 10;

// Set while LoadOpSet opens a library, whose failure it reports itself.
thread_local bool loading = false;

// `name`, then each former name behind `prefix`.
std::vector<std::string> NamesOf(const char* name, FormerNames former, std::string_view prefix) {
  std::vector<std::string> names = {name};
  for (const char* old : former) names.push_back(absl::StrCat(prefix, old));
  return names;
}

std::vector<std::string> KeysOf(const AttrsType& type) {
  std::string_view prefix = type.type_key;
  prefix.remove_suffix(NameOf(type).size());
  return NamesOf(type.type_key, type.former_names(), prefix);
}

// Compiled code reads its attrs and inputs unchecked, and another op may borrow it as a relation.
absl::Status CheckFit(const OpDescriptor& op, size_t num_args, const Attrs& attrs) {
  const bool enough = num_args <= op.inputs.size() &&
                      std::ranges::all_of(op.inputs.subspan(num_args),
                                          [](const Input& input) { return input.optional; });
  if (enough && (attrs ? &attrs.type() : nullptr) == op.attrs_type) return absl::OkStatus();
  return TypeCheckError("the call lacks the inputs or attrs that ", op.name, " has");
}

OpInfo InfoOf(const OpDescriptor& op, const OpSetDescriptor& op_set, const CodeRunner* runner) {
  OpInfo info;
  info.description = op.doc;
  for (const Input& input : op.inputs) {
    constexpr const char* kForms[] = {"Tensor", "Tuple", "Any", "Function"};
    info.arguments.push_back(
        {input.name, kForms[static_cast<int>(input.form)], input.doc, input.optional});
    info.num_optional_inputs = input.optional ? info.num_optional_inputs + 1 : 0;
  }
  if (op.attrs_type != nullptr) info.attrs_type_key = op.attrs_type->type_key;
  info.attrs_type = op.attrs_type;
  info.num_inputs = static_cast<int32_t>(op.inputs.size());
  const OpCommon& common = op.common();
  info.support_level = common.support_level;
  info.relation.name = common.relation != nullptr ? common.relation : op.name;
  info.relation.function = [&op, runner](absl::Span<const Type>, const Attrs& attrs,
                                         TypeReporter& reporter) {
    OPFORGE_RETURN_IF_ERROR(CheckFit(op, reporter.num_inputs(), attrs));
    return runner->rule(op, attrs, reporter);
  };
  info.may_have_effects = op.extras().has_effects || op.extras().effects != nullptr ||
                          std::ranges::any_of(common.traits, [](const Trait& trait) {
                            return trait.field->name == kStatefulAttr;
                          });
  info.descriptor = &op;
  info.op_set = &op_set;
  info.runner = runner;
  return info;
}

// An op that has been checked against the registry, and is ready to enter it.
struct PendingOp {
  OpInfo info;
  std::vector<std::pair<std::string_view, Value>> attributes = {};
  std::vector<PendingOp> earlier = {};
};

absl::StatusOr<PendingOp> Prepare(const OpDescriptor& op, const OpSetDescriptor& op_set,
                                  const CodeRunner* runner) {
  PendingOp pending{InfoOf(op, op_set, runner)};
  for (const Trait& trait : op.common().traits) {
    OPFORGE_ASSIGN_OR_RETURN(Value value, ValueOfTrait(trait));
    pending.attributes.emplace_back(trait.field->name, std::move(value));
  }
  if (op.kernel != nullptr) {
    pending.attributes.emplace_back(kKernelAttr, Value::Of(Kernel(op.kernel)));
  }
  if (op.body != nullptr) {
    Body body = [&op, runner](absl::Span<const Expr> args,
                              const Attrs& attrs) -> absl::StatusOr<Expr> {
      OPFORGE_RETURN_IF_ERROR(CheckFit(op, args.size(), attrs));
      return runner->body(op, attrs, args);
    };
    pending.attributes.emplace_back(kBodyAttr, Value::Of(std::move(body)));
  }
  for (const OpDescriptor& form : op.extras().earlier) {
    OPFORGE_ASSIGN_OR_RETURN(pending.earlier.emplace_back(), Prepare(form, op_set, runner));
  }
  return pending;
}

absl::Status Taken(std::string_view what, std::string_view name) {
  return absl::AlreadyExistsError(absl::StrCat("the ", what, " ", name, " is already registered"));
}

// Checks a set and the sets that it needs, and only then enters them. Needs the registry's mutex.
class Transaction {
 public:
  explicit Transaction(Registry& registry) : registry_(registry) {}

  absl::Status Add(const OpSetDescriptor& op_set) {
    if (op_set.abi_version != kAbiVersion) {
      return ValueError("it was built for another version of opforge (ABI ", op_set.abi_version,
                        ", not ", kAbiVersion, "); build it again");
    }
    const OpSetDescriptor* present = FindOpSet(op_set.name);
    for (const OpSetDescriptor* pending : sets_) {
      if (std::string_view(pending->name) == op_set.name) present = pending;
    }
    if (present != nullptr)
      return present == &op_set ? absl::OkStatus() : Taken("op set", op_set.name);
    sets_.push_back(&op_set);
    for (const OpSetDescriptor* dep : op_set.deps) {
      // Null for a set that is used but not linked.
      if (dep != nullptr) OPFORGE_RETURN_IF_ERROR(Add(*dep));
    }
    for (const Shard* shard : op_set.shards) {
      for (const AttrsType* type : shard->attrs_types) OPFORGE_RETURN_IF_ERROR(AddStruct(*type));
      for (const OpDescriptor& op : shard->ops) {
        OPFORGE_RETURN_IF_ERROR(AddOp(op, op_set, shard->runner));
      }
    }
    return absl::OkStatus();
  }

  void Commit() {
    for (const AttrsType* type : structs_) registry_.AddStruct(*type, KeysOf(*type));
    for (PendingOp& pending : ops_) {
      OpInfo& info = pending.info;
      const OpDescriptor& descriptor = *info.descriptor;
      for (PendingOp& form : pending.earlier) {
        info.earlier.push_back(&registry_.NewOp(descriptor.name, std::move(form.info)));
        SetAttributes(*info.earlier.back(), form);
      }
      registry_.relations.try_emplace(info.relation.name, info.relation.function);
      Op& op = registry_.Publish(descriptor.name, std::move(info));
      for (const char* name : descriptor.extras().former_names) registry_.ops.Insert(name, &op);
      SetAttributes(op, pending);
    }
    for (const OpSetDescriptor* op_set : sets_) registry_.op_sets.Insert(op_set->name, op_set);
  }

 private:
  void SetAttributes(const Op& op, PendingOp& pending) {
    for (const Trait& trait : op.info().descriptor->common().traits) {
      registry_.Column(trait.field->name).declarations.try_emplace(trait.field, &trait);
    }
    for (auto& [name, value] : pending.attributes) {
      registry_.Column(name).Set(op, std::move(value), kSchemaLevel);
    }
  }

  absl::Status AddStruct(const AttrsType& type) {
    for (const std::string& key : KeysOf(type)) {
      if (FindAttrsType(key) != nullptr || !keys_.insert(key).second) return Taken("struct", key);
    }
    structs_.push_back(&type);
    return absl::OkStatus();
  }

  absl::Status AddOp(const OpDescriptor& op, const OpSetDescriptor& op_set,
                     const CodeRunner* runner) {
    // An entry that only holds attributes is waiting for this definition.
    const Op* waiting = Op::Find(op.name);
    if (waiting != nullptr && (waiting->IsPrimitiveOp() || waiting->num_inputs() >= 0 ||
                               !waiting->attrs_type_key().empty())) {
      return Taken("op", op.name);
    }
    for (const std::string& name : NamesOf(op.name, op.extras().former_names, "")) {
      const bool taken = name != op.name && Op::Find(name) != nullptr;
      if (taken || !op_names_.insert(name).second) return Taken("op", name);
    }
    OPFORGE_ASSIGN_OR_RETURN(PendingOp pending, Prepare(op, op_set, runner));
    for (const auto& [name, value] : pending.attributes) {
      OpAttrColumn* const* column = registry_.columns.Find(name);
      if (waiting != nullptr && column != nullptr && (*column)->HasLevel(*waiting, kSchemaLevel)) {
        return SameLevelError(op.name, name, kSchemaLevel);
      }
    }
    ops_.push_back(std::move(pending));
    return absl::OkStatus();
  }

  Registry& registry_;
  std::vector<const OpSetDescriptor*> sets_;
  std::vector<const AttrsType*> structs_;
  std::vector<PendingOp> ops_;
  absl::flat_hash_set<std::string> keys_;
  absl::flat_hash_set<std::string> op_names_;
};

}  // namespace

absl::Status RegisterOpSet(const OpSetDescriptor& op_set) {
  const bool readable = op_set.abi_version == kAbiVersion;
  if (readable && FindOpSet(op_set.name) == &op_set) return absl::OkStatus();
  Registry& registry = Registry::Get();
  const std::scoped_lock lock(registry.mutex);
  Transaction transaction(registry);
  const absl::Status status = transaction.Add(op_set);
  if (!status.ok()) {
    return Annotate(status, readable
                                ? absl::StrCat("cannot register the op set ", op_set.name, ": ")
                                : "cannot register an op set: ");
  }
  transaction.Commit();
  return absl::OkStatus();
}

bool RegisterOpSetAtStartup(const OpSetDescriptor& op_set) {
  const absl::Status status = RegisterOpSet(op_set);
  if (!loading) ReportAtStartup(status);
  return status.ok();
}

absl::StatusOr<const OpSetDescriptor*> LoadOpSet(const std::string& path, std::string_view name) {
  const bool was_loading = std::exchange(loading, true);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  loading = was_loading;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread.
  if (library == nullptr) return ValueError("cannot load the op set ", name, ": ", dlerror());
  const auto* op_set = static_cast<const OpSetDescriptor*>(
      dlsym(library, absl::StrCat("opforge_op_set_", name).c_str()));
  if (op_set == nullptr) return ValueError(path, " holds no op set called ", name);
  OPFORGE_RETURN_IF_ERROR(RegisterOpSet(*op_set));
  return op_set;
}

const OpSetDescriptor* FindOpSet(std::string_view name) {
  const OpSetDescriptor* const* found = Registry::Get().op_sets.Find(name);
  return found != nullptr ? *found : nullptr;
}

absl::Status StartupStatus() {
  Registry& registry = Registry::Get();
  const std::scoped_lock lock(registry.mutex);
  return registry.startup_status;
}

const AttrsType* FindAttrsType(std::string_view type_key) {
  const Registry::StructEntry* entry = Registry::Get().structs.Find(type_key);
  return entry != nullptr ? entry->type : nullptr;
}

absl::StatusOr<const AttrsType*> GetAttrsType(std::string_view type_key) {
  if (const AttrsType* type = FindAttrsType(type_key)) return type;
  OPFORGE_RETURN_IF_ERROR(LoadLikelyOpSet(type_key));
  if (const AttrsType* type = FindAttrsType(type_key)) return type;
  std::vector<std::string_view> keys;
  for (const AttrsType* type : ListAttrsTypes()) keys.emplace_back(type->type_key);
  return absl::NotFoundError(absl::StrCat("there is no attrs struct ", StringLiteral(type_key),
                                          HowToLoad(type_key), DidYouMean(type_key, keys)));
}

std::vector<const AttrsType*> ListAttrsTypes() {
  std::vector<const AttrsType*> all;
  Registry::Get().structs.ForEach([&](std::string_view key, const Registry::StructEntry& entry) {
    if (key == entry.type->type_key) all.push_back(entry.type);
  });
  std::ranges::sort(all, {},
                    [](const AttrsType* type) { return std::string_view(type->type_key); });
  return all;
}

}  // namespace opforge
