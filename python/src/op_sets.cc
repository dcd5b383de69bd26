// What opforge/op_sets.py needs of the registry.

#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

void Load(const nb::bytes& path, nb::handle name) {
  const std::string_view set_name = ToText(name, {"load", "name"});
  const absl::Status status = LoadOpSet(std::string(path.c_str(), path.size()), set_name).status();
  if (!status.ok()) RaiseAs(kLoadError, status.message());
}

void Offer(const nb::bytes& folder, nb::handle default_set) {
  const absl::Status status = OfferOpSets(std::string(folder.c_str(), folder.size()),
                                          ToText(default_set, {"offer_op_sets", "default_set"}));
  if (!status.ok()) RaiseAs(kLoadError, status.message());
}

std::span<const Shard* const> ShardsOf(nb::handle set_name) {
  const std::string_view name = ToText(set_name, {"op_sets", "set_name"});
  const OpSetDescriptor* op_set = FindOpSet(name);
  if (op_set == nullptr) RaiseAs(kLoadError, absl::StrCat("op set '", name, "' is not loaded"));
  return op_set->shards;
}

// Maps `name` and each former name to `target`.
void AddNames(nb::dict& names, std::string_view name, FormerNames former, const char* target) {
  const nb::str value(target);
  names[ToStr(name)] = value;
  for (const char* old : former) names[old] = value;
}

nb::dict OpNames(nb::handle set_name) {
  nb::dict names;
  for (const Shard* shard : ShardsOf(set_name)) {
    for (const OpDescriptor& op : shard->ops)
      AddNames(names, op.name, op.extras().former_names, op.name);
  }
  return names;
}

nb::dict StructNames(nb::handle set_name) {
  nb::dict names;
  for (const Shard* shard : ShardsOf(set_name)) {
    for (const AttrsType* type : shard->attrs_types) {
      AddNames(names, NameOf(*type), type->former_names(), type->type_key);
    }
  }
  return names;
}

nb::str Suggest(nb::handle name, const nb::list& candidates) {
  const Place place = {"did_you_mean", "name"};
  return ToStr(DidYouMean(ToText(name, place), ToVector(candidates, place, ToText)));
}

}  // namespace

void BindOpSets(nb::module_& module) {
  module.def("load_op_set", Load, nb::arg("path"), Any("name"));
  module.def("offer_op_sets", Offer, nb::arg("folder"), Any("default_set"));
  module.def("did_you_mean", Suggest, Any("name"), nb::arg("candidates"));
  module.def("op_names", OpNames, Any("set_name"),
             "Each name and former name of the set's ops, with the name of that op.");
  module.def("struct_names", StructNames, Any("set_name"),
             "Each name and former name of the set's structs, with the type key of that struct.");
}

}  // namespace opforge::python
