// The constant tables in which generated code describes its structs and ops.
//
// Everything that the runtime does with attrs, it does over these tables, so a struct costs its
// shard no code beyond its defaults. All of them are initialised at compile time, which makes them
// safe to use from any static initialiser. Only the generator writes them.
//
// A set has hundreds of fields, structs and ops, so their tables hold only what most of them need.
// The rest is behind pointers, to tables that the generator leaves out or shares.

#ifndef OPFORGE_CORE_DESCRIPTOR_H_
#define OPFORGE_CORE_DESCRIPTOR_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "opforge/core/dim.h"
#include "opforge/core/dtype.h"
#include "opforge/core/status_fwd.h"

namespace opforge {

// Raised whenever these tables, or anything else that generated code compiles in, change.
inline constexpr uint32_t kAbiVersion = 2;

// The empty base of every attrs struct. T has `static const AttrsType kAttrsType`.
template <typename T>
struct AttrsNode {};

// The initialiser of a field that has no default. Code that leaves such a field out does not
// compile.
template <typename T>
[[gnu::error("a required field of an attrs struct is left out")]] T Required();

// An element of a `list[bool]`, as std::vector<bool> has no addressable elements.
struct Bool {
  constexpr Bool(bool from = false) : value(from) {}  // NOLINT(google-explicit-constructor)
  constexpr operator bool() const { return value; }   // NOLINT(google-explicit-constructor)
  bool value;
};

using IntOrList = std::variant<int64_t, std::vector<int64_t>>;

// Each kind, with the C++ type that stores it.
enum class ValueKind : uint8_t {
  kInt,        // int64_t
  kInt32,      // int32_t
  kFloat,      // double
  kBool,       // bool, or Bool in a list
  kEnum,       // int32_t, an index into ValueType::choices
  kDType,      // DType
  kStr,        // std::string, in UTF-8
  kBytes,      // std::string
  kDim,        // Dim
  kTensor,     // Tensor; the schema's `expr`
  kIndexMap,   // IndexMap
  kIntOrList,  // IntOrList
  kStruct,     // the struct of ValueType::struct_type
  kList,       // std::vector of ValueType::element
  kOptional,   // std::optional of ValueType::element
  kDict,       // Value::Map; only in DictAttrs
};

// Works on a std::vector, or on a std::optional as a container of zero or one elements.
struct ContainerOps {
  size_t (*size)(const void* container);
  // The first element. Requires a size above zero.
  void* (*data)(const void* container);
  // New elements are value-initialised, so a struct has its defaults.
  void (*resize)(void* container, size_t size);
  void (*destroy)(void* container);
};

template <typename C>
struct Container {
  static size_t Size(const void* container);
  static void* Data(const void* container);
  static void Resize(void* container, size_t size);
  static void Destroy(void* container);
  static const ContainerOps kOps;
};

// The versions of an op set from `since` up to, but not including, `until`.
struct Versions {
  static constexpr uint16_t kNoEnd = UINT16_MAX;

  constexpr bool empty() const { return since >= until; }
  constexpr bool Contains(int64_t version) const { return since <= version && version < until; }
  // The versions that are in both.
  friend constexpr Versions operator&(Versions a, Versions b) {
    return {a.since > b.since ? a.since : b.since, a.until < b.until ? a.until : b.until};
  }
  friend constexpr bool operator==(Versions a, Versions b) = default;

  uint16_t since = 1;
  uint16_t until = kNoEnd;
};

// A set of dtypes, one bit each.
using DTypeSet = uint32_t;

// Dtypes that are allowed in the same versions.
struct DTypeVersions {
  DTypeSet dtypes;
  Versions versions = {};
};

struct AttrsType;

struct Choice {
  const char* name;
  const char* doc = "";
  Versions versions = {};
};

// Names that something went by before.
using FormerNames = std::span<const char* const>;

struct ValueType {
  ValueKind kind;
  uint32_t size;
  const ValueType* element = nullptr;
  const ContainerOps* container = nullptr;
  const AttrsType* struct_type = nullptr;
  std::span<const Choice> choices = {};
  // For a list: a lone integer stands for this many copies of it. With 0 it is refused.
  uint32_t from_int = 0;
};

extern const ValueType kIntType, kInt32Type, kFloatType, kBoolType, kDTypeType, kStrType,
    kBytesType, kDimType, kTensorType, kIndexMapType, kIntOrListType;

constexpr ValueType EnumOf(std::span<const Choice> choices) {
  return {.kind = ValueKind::kEnum, .size = sizeof(int32_t), .choices = choices};
}
template <typename T>
constexpr ValueType StructOf() {
  return {.kind = ValueKind::kStruct, .size = sizeof(T), .struct_type = &T::kAttrsType};
}
// T is the C++ type of the element.
template <typename T>
constexpr ValueType ListOf(const ValueType& element, uint32_t from_int = 0) {
  return {.kind = ValueKind::kList,
          .size = sizeof(std::vector<T>),
          .element = &element,
          .container = &Container<std::vector<T>>::kOps,
          .from_int = from_int};
}
template <typename T>
constexpr ValueType OptionalOf(const ValueType& element) {
  return {ValueKind::kOptional, sizeof(std::optional<T>), &element,
          &Container<std::optional<T>>::kOps};
}

// The inclusive range of every number in a field: `min` and `max` for integers and dims,
// `min_float` and `max_float` for floats. `lengths` is for the outermost list.
struct Bounds {
  std::optional<int64_t> min = {};
  std::optional<int64_t> max = {};
  std::optional<double> min_float = {};
  std::optional<double> max_float = {};
  std::span<const int64_t> lengths = {};
  // The values that a dtype may have. Empty allows any.
  std::span<const DTypeVersions> dtypes = {};
  // The versions in which the field may differ from its default.
  Versions versions = {};
  // If not 0, the field's dims below 1 are codes, and a named dim that is bound to 0 becomes this.
  int64_t zero_code = 0;
};

struct Field {
  const char* name;
  const char* doc;
  const ValueType* type;
  uint32_t offset = 0;
  bool required = false;
  const Bounds* bounds = nullptr;
};

namespace rule {
class Context;
}  // namespace rule

// A piece of a schema's code, such as a `rule`, compiled. The table that holds it also names what
// runs it, so only generated code links to runtime/rule.
struct Code {
  void (*function)(rule::Context& context) = nullptr;
  // Where its text starts, for messages. The file is relative to the schema's folder.
  const char* file = nullptr;
  int32_t line = 0;
};

// Compilers pad in front of each function so that it starts on a multiple of 16 bytes. That gains
// nothing in generated functions, which are many and short.
#define OPFORGE_UNPADDED [[gnu::aligned(4)]]

template <typename T>
OPFORGE_UNPADDED void Construct(void* storage) {
  new (storage) T{};
}

// What few structs have.
struct AttrsExtras {
  // The message of a failure does not name the struct: the caller adds that.
  Code check = {};
  absl::Status (*run_check)(const Code& check, const void* data) = nullptr;
  // Without the "<op set>.attrs." in front.
  FormerNames former_names = {};
  // One entry for each field, or none.
  std::span<const FormerNames> former_field_names = {};
};

struct AttrsType {
  FormerNames former_names() const { return more != nullptr ? more->former_names : FormerNames(); }
  FormerNames former_names_of(size_t field) const {
    const bool any = more != nullptr && !more->former_field_names.empty();
    return any ? more->former_field_names[field] : FormerNames();
  }

  // "<op set>.attrs.<Name>".
  const char* type_key;
  const char* doc;
  std::span<const Field> fields;
  uint32_t size;
  // std::is_trivially_copyable_v of the struct.
  bool trivial;
  // Builds the struct with its defaults, and with empty values in its required fields.
  void (*construct)(void* storage);
  const AttrsExtras* more = nullptr;
};

constexpr DTypeSet DTypeBit(DType dtype) { return DTypeSet{1} << static_cast<int>(dtype); }
constexpr DTypeSet DTypesOfKind(DTypeKind kind) {
  DTypeSet set = 0;
  for (int i = 0; i < kNumDTypes; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (KindOf(dtype) == kind && HasArithmetic(dtype)) set |= DTypeBit(dtype);
  }
  return set;
}
inline constexpr DTypeSet kFloatDTypes = DTypesOfKind(DTypeKind::kFloat);
inline constexpr DTypeSet kSignedDTypes = DTypesOfKind(DTypeKind::kInt);
inline constexpr DTypeSet kUnsignedDTypes = DTypesOfKind(DTypeKind::kUInt);
inline constexpr DTypeSet kIntegerDTypes = kSignedDTypes | kUnsignedDTypes;
inline constexpr DTypeSet kNumberDTypes = kIntegerDTypes | kFloatDTypes;
inline constexpr DTypeSet kAllDTypes = ~DTypeSet{0} >> (32 - kNumDTypes);

// The schema's `tuple` (absent, `true` or `any`), or its `function`.
enum class InputForm : uint8_t { kTensor, kTuple, kAny, kFunction };

// The bits of the schema's `kinds`.
inline constexpr uint8_t kTensorKind = 1, kSequenceKind = 2, kOptionalKind = 4;

struct Input {
  const char* name;
  const char* doc;
  DTypeSet dtypes = kAllDTypes;
  InputForm form : 2 = InputForm::kTensor;
  bool optional : 1 = false;
  // What it may be or, for a tuple, what each field may be.
  uint8_t kinds = kTensorKind;
  // Whose dtype a bare number takes, counting the inputs and then the struct's fields; or -1.
  int16_t like = -1;
};

// The versions in which an input may be given, and in which it may have each dtype. No dtypes
// stands for the same ones in all versions.
struct InputVersions {
  Versions versions = {};
  std::span<const DTypeVersions> dtypes = {};
};

// A named result. Several make a flat tuple, into which a `tuple` one, the last, is spliced.
struct Output {
  const char* name;
  const char* doc;
  bool optional = false;
  bool tuple = false;
  // The index of the input whose elements the kernel finds in it, or -1.
  int16_t aliases = -1;
  Versions versions = {};
};

// The value that an op gives to a trait. `construct` builds it as the C++ type of `field`.
struct Trait {
  const Field* field;
  void (*construct)(void* storage);
};

class KernelCall;

// What the ops of a file mostly have in common.
struct OpCommon {
  std::span<const Trait> traits = {};
  // The name of the type relation, if ops share it. Null stands for the op's own name.
  const char* relation = nullptr;
  int32_t support_level = 10;
  Versions versions = {};
};

struct OpExtras;

// One form of an op: what it is in a range of its set's versions.
struct OpDescriptor {
  // `shared` and `more`, or all defaults where those are null.
  const OpCommon& common() const;
  const OpExtras& extras() const;

  const char* name;
  const char* doc;
  const AttrsType* attrs_type = nullptr;
  std::span<const Input> inputs = {};
  Code rule = {};
  const Code* body = nullptr;
  absl::Status (*kernel)(KernelCall& call) = nullptr;
  const OpCommon* shared = nullptr;
  const OpExtras* more = nullptr;
};

// What few ops have.
struct OpExtras {
  std::span<const Output> outputs = {};
  // Indices into attrs_type->fields.
  std::span<const uint32_t> unused = {};
  // One for each input, or none.
  std::span<const InputVersions> input_versions = {};
  // The forms that came before this one, oldest first. Only the newest form lists any.
  std::span<const OpDescriptor> earlier = {};
  // Gives the known elements of the result.
  const Code* elements = nullptr;
  // Tells whether a call has effects. If it is null, `has_effects` does.
  const Code* effects = nullptr;
  // On an earlier form: builds a call of the newest form out of the ops of this one's last version.
  const Code* downgrade = nullptr;
  FormerNames former_names = {};
  bool has_effects = false;
  bool commutative = false;
};

inline constexpr OpCommon kNothingInCommon;
inline constexpr OpExtras kNoExtras;
inline const OpCommon& OpDescriptor::common() const {
  return shared != nullptr ? *shared : kNothingInCommon;
}
inline const OpExtras& OpDescriptor::extras() const { return more != nullptr ? *more : kNoExtras; }

// See "opforge/ir/rule_runner.h".
struct CodeRunner;

// What one schema file defines.
struct Shard {
  std::span<const AttrsType* const> attrs_types = {};
  std::span<const OpDescriptor> ops = {};
  // Runs the code of its ops.
  const CodeRunner* runner = nullptr;
};

// The names of the ops that arithmetic on expressions builds. Null where the set names none.
struct Operators {
  const char* add = nullptr;
  const char* subtract = nullptr;
  const char* multiply = nullptr;
  const char* divide = nullptr;
  const char* matmul = nullptr;
  const char* negate = nullptr;
  // Makes a tensor of dims, where they are given in place of an expression.
  const char* dims = nullptr;
};

struct RewriteTable;

struct OpSetDescriptor {
  // Stays first in every version, so that any runtime can read it.
  uint32_t abi_version;
  const char* name;
  std::span<const Shard* const> shards = {};
  // The sets whose structs it uses. They are registered first.
  std::span<const OpSetDescriptor* const> deps = {};
  int32_t version = 1;
  // Its domain in ONNX files. Null stands for its name.
  const char* onnx_domain = nullptr;
  Operators operators = {};
  std::span<const RewriteTable* const> rewrites = {};
};

// Registers `op_set` from a static initialiser, and returns whether that worked. A failure changes
// nothing; RegisterOpSet and StartupStatus in "opforge/ir/op_set.h" tell the reason.
bool RegisterOpSetAtStartup(const OpSetDescriptor& op_set);

// Implementation details follow.

template <typename C>
inline constexpr bool kIsOptional = std::is_same_v<C, std::optional<typename C::value_type>>;

// A struct with required fields cannot be value-initialised, so its table builds it.
template <typename T>
T NewElement() {
  if constexpr (std::is_base_of_v<AttrsNode<T>, T>) {
    alignas(T) char storage[sizeof(T)];
    T::kAttrsType.construct(storage);
    T* const made = std::launder(reinterpret_cast<T*>(storage));
    T element = std::move(*made);
    made->~T();
    return element;
  } else {
    return T();
  }
}

template <typename C>
size_t Container<C>::Size(const void* container) {
  if constexpr (kIsOptional<C>) {
    return static_cast<const C*>(container)->has_value() ? 1 : 0;
  } else {
    return static_cast<const C*>(container)->size();
  }
}

template <typename C>
void* Container<C>::Data(const void* container) {
  C& elements = *const_cast<C*>(static_cast<const C*>(container));
  if constexpr (kIsOptional<C>) {
    return elements.has_value() ? &*elements : nullptr;
  } else {
    return elements.data();
  }
}

template <typename C>
void Container<C>::Resize(void* container, size_t size) {
  C& elements = *static_cast<C*>(container);
  if constexpr (!kIsOptional<C>) {
    elements.resize(size, NewElement<typename C::value_type>());
  } else if (size == 0) {
    elements.reset();
  } else if (!elements.has_value()) {
    elements.emplace(NewElement<typename C::value_type>());
  }
}

template <typename C>
void Container<C>::Destroy(void* container) {
  static_cast<C*>(container)->~C();
}

template <typename C>
constinit const ContainerOps Container<C>::kOps = {Size, Data, Resize, Destroy};

// The common containers are compiled once, in the runtime.
#define OPFORGE_FOR_COMMON_CONTAINERS(X) \
  X(std::vector<int64_t>)                \
  X(std::vector<int32_t>)                \
  X(std::vector<double>)                 \
  X(std::vector<Bool>)                   \
  X(std::vector<Dim>)                    \
  X(std::vector<std::string>)            \
  X(std::vector<std::vector<int64_t>>)   \
  X(std::optional<int64_t>)              \
  X(std::optional<double>)               \
  X(std::optional<DType>)                \
  X(std::optional<Dim>)                  \
  X(std::optional<std::string>)          \
  X(std::optional<std::vector<int64_t>>) \
  X(std::optional<std::vector<double>>)
#define OPFORGE_DECLARE_CONTAINER(C) extern template struct Container<C>;
OPFORGE_FOR_COMMON_CONTAINERS(OPFORGE_DECLARE_CONTAINER)
#undef OPFORGE_DECLARE_CONTAINER

}  // namespace opforge

#endif  // OPFORGE_CORE_DESCRIPTOR_H_
