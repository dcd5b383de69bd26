// The parts of the module `opforge._native`. Each is defined in the file of its name.

#ifndef OPFORGE_PYTHON_SRC_BINDINGS_H_
#define OPFORGE_PYTHON_SRC_BINDINGS_H_

#include <nanobind/nanobind.h>

namespace opforge::python {

void BindAttrs(nanobind::module_& module);
void BindBuilder(nanobind::module_& module);
void BindCallbacks(nanobind::module_& module);
void BindCompare(nanobind::module_& module);
void BindData(nanobind::module_& module);
void BindDim(nanobind::module_& module);
void BindDType(nanobind::module_& module);
void BindEvaluate(nanobind::module_& module);
void BindExpr(nanobind::module_& module);
void BindFields(nanobind::module_& module);
void BindFiles(nanobind::module_& module);
void BindIndexMap(nanobind::module_& module);
void BindModule(nanobind::module_& module);
void BindNodes(nanobind::module_& module);
void BindOp(nanobind::module_& module);
void BindOpSets(nanobind::module_& module);
void BindPasses(nanobind::module_& module);
void BindSymbolic(nanobind::module_& module);
void BindRegistry(nanobind::module_& module);
void BindRewrites(nanobind::module_& module);
void BindRunner(nanobind::module_& module);
void BindSpan(nanobind::module_& module);
void BindTensor(nanobind::module_& module);
void BindTransforms(nanobind::module_& module);
void BindType(nanobind::module_& module);

// A parameter that takes any object, None too, so that the function refuses it in its own words.
inline nanobind::arg Any(const char* name) { return nanobind::arg(name).none(); }

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_BINDINGS_H_
