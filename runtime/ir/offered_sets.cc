#include "opforge/ir/offered_sets.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "opforge/core/errors.h"
#include "opforge/ir/op_set.h"
#include "runtime/ir/registry.h"

namespace opforge {
namespace {

struct Offer {
  std::string name;
  std::string path;
  bool is_default;
};

// Its mutex is never held while a library loads, because static initialisers may look ops up.
class Offers {
 public:
  static Offers& Get() {
    static auto* const offers = new Offers;
    return *offers;
  }

  void Add(Offer offer) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(offers_, offer.name, &Offer::name) > 0) return;
    offers_.push_back(std::move(offer));
    std::ranges::sort(offers_, {},
                      [](const Offer& each) { return std::pair(!each.is_default, each.name); });
  }

  // The default set comes first.
  std::vector<Offer> All() {
    const std::scoped_lock lock(mutex_);
    return offers_;
  }

 private:
  std::mutex mutex_;
  std::vector<Offer> offers_;
};

absl::Status Accept(const Offer& offer) {
  if (FindOpSet(offer.name) != nullptr) return absl::OkStatus();
  return LoadOpSet(offer.path, offer.name).status();
}

std::string_view FirstWord(std::string_view name) { return name.substr(0, name.find('.')); }

std::string Advice(std::string_view set_name) {
  return absl::StrCat("import the package ", set_name, " first, or in C++ link or load lib",
                      set_name, "_ops.so");
}

}  // namespace

absl::Status OfferOpSets(const std::string& folder, std::string_view default_set) {
  std::error_code error;
  std::filesystem::directory_iterator entry(std::filesystem::absolute(folder, error), error);
  for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    const std::string file = entry->path().filename().string();
    std::string_view name = file;
    if (absl::ConsumePrefix(&name, "lib") && absl::ConsumeSuffix(&name, "_ops.so")) {
      Offers::Get().Add({std::string(name), entry->path().string(), name == default_set});
    }
  }
  if (error) return ValueError("cannot look for op sets in ", folder, ": ", error.message());
  return absl::OkStatus();
}

absl::StatusOr<const OpSetDescriptor*> GetOpSet(std::string_view name) {
  if (const OpSetDescriptor* op_set = FindOpSet(name)) return op_set;
  for (const Offer& offer : Offers::Get().All()) {
    if (offer.name == name) return LoadOpSet(offer.path, offer.name);
  }
  return absl::NotFoundError(absl::StrCat("the op set ", name, " is not loaded; ", Advice(name)));
}

bool LoadOpSetsUntil(absl::FunctionRef<bool()> found) {
  return found() || std::ranges::any_of(Offers::Get().All(), [&](const Offer& offer) {
           return FindOpSet(offer.name) == nullptr ? Accept(offer).ok() && found() : found();
         });
}

const OpSetDescriptor* DefaultOpSet() {
  const std::vector<Offer> offers = Offers::Get().All();
  const bool loaded = !offers.empty() && offers[0].is_default && Accept(offers[0]).ok();
  return loaded ? FindOpSet(offers[0].name) : nullptr;
}

absl::Status LoadLikelyOpSet(std::string_view name) {
  const std::vector<Offer> offers = Offers::Get().All();
  auto likely = std::ranges::find(offers, FirstWord(name), &Offer::name);
  if (likely == offers.end()) likely = std::ranges::find(offers, true, &Offer::is_default);
  return likely != offers.end() ? Accept(*likely) : absl::OkStatus();
}

std::string HowToLoad(std::string_view name) {
  const std::string_view word = FirstWord(name);
  bool in_use = word == name || FindOpSet(word) != nullptr;
  Registry::Get().ops.ForEach(
      [&](std::string_view known, const Op*) { in_use = in_use || FirstWord(known) == word; });
  return in_use ? "" : absl::StrCat("; if it is from the op set ", word, ", ", Advice(word));
}

}  // namespace opforge
