#include "opforge/ir/module.h"

#include <mutex>
#include <vector>

#include "absl/hash/hash.h"
#include "opforge/core/literals.h"
#include "opforge/core/value.h"

namespace opforge {

// An immutable treap. Its priorities are hashes, which keeps it shallow whatever the names are.
struct Module::Tree {
  using Pointer = std::shared_ptr<const Tree>;

  static std::shared_ptr<Tree> With(const Pointer& tree, const std::string& name,
                                    const Ref<Function>& function) {
    auto top = tree != nullptr ? std::make_shared<Tree>(*tree) : std::make_shared<Tree>(Tree{name});
    if (top->name == name) {
      top->function = function;
      return top;
    }
    const int side = name < top->name ? 0 : 1;
    std::shared_ptr<Tree> below = With(top->children[side], name, function);
    if (absl::HashOf(below->name) <= absl::HashOf(top->name)) {
      top->children[side] = std::move(below);
      return top;
    }
    top->children[side] = std::exchange(below->children[1 - side], top);
    return below;
  }

  static void List(const Pointer& tree, Functions& functions) {
    if (tree == nullptr) return;
    List(tree->children[0], functions);
    functions.emplace_hint(functions.end(), tree->name, tree->function);
    List(tree->children[1], functions);
  }

  std::string name;
  Ref<Function> function = nullptr;
  Pointer children[2] = {};
};

struct Module::Listing {
  std::once_flag filled;
  Functions functions;
};

absl::StatusOr<Module> Module::Make(Functions functions, Attrs attrs, SetVersions versions) {
  for (const auto& [name, function] : functions) {
    if (!function) return WrongKindError("the function ", StringLiteral(name), " is null");
  }
  if (attrs && attrs.As<DictAttrs>() == nullptr) {
    return WrongKindError("a module's attributes must be a DictAttrs, not ", NameOf(attrs.type()));
  }
  Module module;
  for (const auto& [name, function] : functions)
    module.tree_ = Tree::With(module.tree_, name, function);
  module.size_ = functions.size();
  module.listing_ = std::make_shared<Listing>();
  std::call_once(module.listing_->filled,
                 [&] { module.listing_->functions = std::move(functions); });
  if (!DictOf(attrs).empty()) module.attrs_ = std::move(attrs);
  module.versions_ = std::move(versions);
  return module;
}

const Module::Functions& Module::functions() const {
  static const auto* const none = new Functions;
  if (listing_ == nullptr) return *none;
  std::call_once(listing_->filled, [this] { Tree::List(tree_, listing_->functions); });
  return listing_->functions;
}

const Function* Module::Find(std::string_view name) const {
  const Tree* tree = tree_.get();
  while (tree != nullptr && tree->name != name)
    tree = tree->children[name < tree->name ? 0 : 1].get();
  return tree != nullptr ? tree->function.get() : nullptr;
}

absl::StatusOr<Ref<Function>> Module::Get(std::string_view name) const {
  if (const Function* found = Find(name)) return Ref<Function>(found);
  std::vector<std::string_view> names;
  for (const auto& entry : functions()) names.emplace_back(entry.first);
  return absl::NotFoundError(
      absl::StrCat("the module has no function ", StringLiteral(name), DidYouMean(name, names)));
}

absl::StatusOr<Module> Module::With(const std::string& name, const Ref<Function>& function) const {
  if (!function) return WrongKindError("the function ", StringLiteral(name), " is null");
  Module module = *this;
  module.size_ += Find(name) == nullptr ? 1 : 0;
  module.tree_ = Tree::With(tree_, name, function);
  module.listing_ = std::make_shared<Listing>();
  return module;
}

absl::StatusOr<Module> Module::WithFunctions(Functions functions) const {
  return Make(std::move(functions), attrs_, versions_);
}

absl::StatusOr<Module> AsModule(const Expr& expr) {
  if (!expr) return WrongKindError("the expression is null");
  Ref<Function> main(expr->As<Function>());
  if (!main) {
    OPFORGE_ASSIGN_OR_RETURN(main, Function::Make({}, expr));
  }
  return Module::Make({{"main", std::move(main)}});
}

}  // namespace opforge
