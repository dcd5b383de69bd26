// Load: a member of an attrs struct as a value of the rule language. Nothing is copied that can be
// read in place. An enum comes with the table of its choices, and loads as a string.

#ifndef OPFORGE_RULE_FIELDS_H_
#define OPFORGE_RULE_FIELDS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "opforge/core/descriptor.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

inline Int Load(int64_t member) { return member; }
inline Int Load(int32_t member) { return member; }
inline double Load(double member) { return member; }
inline bool Load(bool member) { return member; }
inline bool Load(Bool member) { return member; }
inline DType Load(DType member) { return member; }
inline Dim Load(const opforge::Dim& member) { return Dim(member.bits()); }
inline const IndexMap* Load(const IndexMap& member) { return &member; }
inline Str Load(const std::string& member) {
  return {member.data(), static_cast<Int>(member.size())};
}
inline List<Int> Load(const std::vector<int64_t>& member) {
  return {member.data(), static_cast<Int>(member.size())};
}
inline List<double> Load(const std::vector<double>& member) {
  return {member.data(), static_cast<Int>(member.size())};
}
inline List<Dim> Load(const std::vector<opforge::Dim>& member) {
  return {reinterpret_cast<const Dim*>(member.data()), static_cast<Int>(member.size())};
}
IntOrList Load(const opforge::IntOrList& member);
Tensor Load(const opforge::Tensor& member);

template <typename Struct>
  requires std::is_base_of_v<AttrsNode<Struct>, Struct>
const Struct* Load(const Struct& member) {
  return &member;
}

// The struct was validated when it was frozen, so the member is one of the choices.
template <typename Enum>
  requires std::is_enum_v<Enum>
Str Load(Enum member, const Str* choices) {
  return choices[static_cast<size_t>(member)];
}

template <typename T, typename... Choices>
auto Load(const std::vector<T>& member, Choices... choices);

template <typename T, typename... Choices>
auto Load(const std::optional<T>& member, Choices... choices) {
  using Loaded = decltype(Load(*member, choices...));
  return member ? Some(Load(*member, choices...)) : Optional<Loaded>{};
}

template <typename T, typename... Choices>
auto Load(const std::vector<T>& member, Choices... choices) {
  using Loaded = decltype(Load(member[0], choices...));
  return Converted<Loaded>(member, [&](const T& item) { return Load(item, choices...); });
}

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_FIELDS_H_
