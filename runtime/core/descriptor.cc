#include "opforge/core/descriptor.h"

#include "opforge/core/index_map.h"
#include "opforge/core/tensor.h"

namespace opforge {

constinit const ValueType kIntType = {ValueKind::kInt, sizeof(int64_t)};
constinit const ValueType kInt32Type = {ValueKind::kInt32, sizeof(int32_t)};
constinit const ValueType kFloatType = {ValueKind::kFloat, sizeof(double)};
constinit const ValueType kBoolType = {ValueKind::kBool, sizeof(bool)};
constinit const ValueType kDTypeType = {ValueKind::kDType, sizeof(DType)};
constinit const ValueType kStrType = {ValueKind::kStr, sizeof(std::string)};
constinit const ValueType kBytesType = {ValueKind::kBytes, sizeof(std::string)};
constinit const ValueType kDimType = {ValueKind::kDim, sizeof(Dim)};
constinit const ValueType kTensorType = {ValueKind::kTensor, sizeof(Tensor)};
constinit const ValueType kIndexMapType = {ValueKind::kIndexMap, sizeof(IndexMap)};
constinit const ValueType kIntOrListType = {ValueKind::kIntOrList, sizeof(IntOrList)};

#define OPFORGE_DEFINE_CONTAINER(C) template struct Container<C>;
OPFORGE_FOR_COMMON_CONTAINERS(OPFORGE_DEFINE_CONTAINER)
#undef OPFORGE_DEFINE_CONTAINER

}  // namespace opforge
