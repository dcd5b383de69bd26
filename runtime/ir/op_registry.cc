#include "opforge/ir/op_registry.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "absl/strings/str_split.h"
#include "opforge/core/literals.h"
#include "runtime/ir/registry.h"

namespace opforge {
namespace {

// The value as the trait `name` stores it. The op's own declaration counts if it has one; otherwise
// op sets may declare the name differently, and any of them will do.
absl::StatusOr<Value> FitToTrait(const Op& op, std::string_view name, const OpAttrColumn& column,
                                 const Value& value) {
  if (const OpDescriptor* descriptor = op.info().descriptor) {
    for (const Trait& trait : descriptor->common().traits) {
      if (name == trait.field->name) return ValueOfTrait(trait, &value);
    }
  }
  absl::StatusOr<Value> fitted;
  for (const auto& [field, trait] : column.declarations) {
    fitted = ValueOfTrait(*trait, &value);
    if (fitted.ok()) break;
  }
  return fitted;
}

}  // namespace

OpRegistry::OpRegistry(std::string_view name) {
  const std::vector<std::string_view> parts = absl::StrSplit(name, '.');
  if (!std::ranges::all_of(parts, IsIdentifier)) {
    status_ = ValueError(StringLiteral(name), " cannot name an op: join identifiers with dots");
    return;
  }
  Registry& registry = Registry::Get();
  const std::scoped_lock lock(registry.mutex);
  op_ = Op::Find(name);
  if (op_ == nullptr) op_ = &registry.Publish(name, {});
}

OpRegistry& OpRegistry::Update(Part part, absl::FunctionRef<absl::Status(OpInfo&)> change) {
  if (!status_.ok()) return *this;
  Registry& registry = Registry::Get();
  const std::scoped_lock lock(registry.mutex);
  OpInfo info = op_->info();
  if (part == Part::kSignature && info.descriptor != nullptr) {
    status_ = absl::AlreadyExistsError("its inputs, attrs and relation come from its schema");
  } else {
    status_ = change(info);
  }
  if (status_.ok()) registry.Publish(op_->name(), std::move(info));
  status_ = Annotate(status_, op_->name() + ": ");
  return *this;
}

OpRegistry& OpRegistry::describe(std::string description) {
  return Update(Part::kDocs, [&](OpInfo& info) {
    info.description = std::move(description);
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::add_argument(std::string name, std::string type_info,
                                     std::string description) {
  return Update(Part::kSignature, [&](OpInfo& info) {
    info.arguments.push_back({std::move(name), std::move(type_info), std::move(description)});
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::set_num_inputs(int32_t count) {
  return Update(Part::kSignature, [&](OpInfo& info) {
    constexpr int32_t kMost = 1 << 16;
    if (count < -1 || count > kMost) {
      return ValueError("num_inputs must be from -1 to ", kMost, ", not ", count);
    }
    info.num_inputs = count;
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::set_support_level(int32_t level) {
  return Update(Part::kDocs, [&](OpInfo& info) {
    info.support_level = level;
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::set_attrs_type(const AttrsType& type) {
  return Update(Part::kSignature, [&](OpInfo& info) {
    info.attrs_type_key = type.type_key;
    info.attrs_type = &type;
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::set_attrs_type_key(std::string key) {
  return Update(Part::kSignature, [&](OpInfo& info) {
    info.attrs_type_key = std::move(key);
    info.attrs_type = nullptr;
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::add_type_rel(std::string name, TypeRelationFn function) {
  return Update(Part::kSignature, [&](OpInfo& info) {
    if (info.relation.function != nullptr) {
      return absl::AlreadyExistsError("it already has the type relation " + info.relation.name);
    }
    auto& relations = Registry::Get().relations;
    if (function == nullptr && !relations.contains(name)) {
      return absl::NotFoundError("there is no type relation " + StringLiteral(name));
    }
    const TypeRelationFn& first = relations.try_emplace(name, function).first->second;
    info.relation = {std::move(name), function != nullptr ? function : first};
    return absl::OkStatus();
  });
}

OpRegistry& OpRegistry::SetValue(std::string_view name, Value value, int32_t plevel) {
  if (!status_.ok()) return *this;
  const auto* kernel = value.As<Kernel>();
  const auto* body = value.As<Body>();
  if (plevel < 1) {
    status_ =
        ValueError(op_->name(), ": the plevel of ", name, " must be at least 1, not ", plevel);
  } else if (name == kKernelAttr && (kernel == nullptr || *kernel == nullptr)) {
    status_ = WrongKindError(op_->name(), ": ", name, " must be a Kernel");
  } else if (name == kBodyAttr && (body == nullptr || *body == nullptr)) {
    status_ = WrongKindError(op_->name(), ": ", name, " must be a Body");
  }
  if (!status_.ok()) return *this;

  Registry& registry = Registry::Get();
  const std::scoped_lock lock(registry.mutex);
  OpAttrColumn& column = registry.Column(name);
  if (column.HasLevel(*op_, plevel)) {
    status_ = SameLevelError(op_->name(), name, plevel);
  } else if (column.declarations.empty()) {
    column.Set(*op_, std::move(value), plevel);
  } else if (absl::StatusOr<Value> fitted = FitToTrait(*op_, name, column, value); fitted.ok()) {
    column.Set(*op_, *std::move(fitted), plevel);
  } else {
    status_ = Annotate(fitted.status(), op_->name() + ": ");
  }
  if (status_.ok() && name == kStatefulAttr) {
    OpInfo info = op_->info();
    info.may_have_effects = true;
    registry.Publish(op_->name(), std::move(info));
  }
  return *this;
}

absl::StatusOr<Ref<Op>> OpRegistry::op() const {
  if (!status_.ok()) return status_;
  return Ref<Op>(op_);
}

StartupRegistration::StartupRegistration(const OpRegistry& chain) {
  ReportAtStartup(chain.op().status());
}

}  // namespace opforge
