// What the Python package needs to know of op sets.

#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"
#include "opforge/rewrite/apply_rewrites.h"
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

const OpSetDescriptor& LoadedSet(nb::handle set_name) {
  const std::string_view name = ToText(set_name, {"op_sets", "set_name"});
  const OpSetDescriptor* op_set = FindOpSet(name);
  if (op_set == nullptr) RaiseAs(kLoadError, absl::StrCat("op set '", name, "' is not loaded"));
  return *op_set;
}

// Maps `name` and each former name to `target`.
void AddNames(nb::dict& names, std::string_view name, FormerNames former, const char* target) {
  const nb::str value(target);
  names[ToStr(name)] = value;
  for (const char* old : former) names[old] = value;
}

nb::dict OpNames(nb::handle set_name) {
  nb::dict names;
  for (const Shard* shard : LoadedSet(set_name).shards) {
    for (const OpDescriptor& op : shard->ops)
      AddNames(names, op.name, op.extras().former_names, op.name);
  }
  return names;
}

nb::dict StructNames(nb::handle set_name) {
  nb::dict names;
  for (const Shard* shard : LoadedSet(set_name).shards) {
    for (const AttrsType* type : shard->attrs_types) {
      AddNames(names, NameOf(*type), type->former_names(), type->type_key);
    }
  }
  return names;
}

nb::list RewriteNames(nb::handle set_name) {
  nb::list names;
  for (const RewriteDescriptor* rewrite : RewritesOf(LoadedSet(set_name)))
    names.append(rewrite->name);
  return names;
}

nb::object DescribeSet(nb::handle set_name) {
  const OpSetDescriptor* op_set = FindOpSet(ToText(set_name, {"describe_set", "set_name"}));
  if (op_set == nullptr) return nb::none();
  return nb::make_tuple(op_set->version,
                        op_set->onnx_domain != nullptr ? op_set->onnx_domain : op_set->name);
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
  module.def("rewrite_names", RewriteNames, Any("set_name"));
  module.def("describe_set", DescribeSet, Any("set_name"),
             "The version and the ONNX domain of a loaded set, or None.");
}

}  // namespace opforge::python
