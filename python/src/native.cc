// The module `opforge._native`.

#include <exception>
#include <new>

#include "python/src/bindings.h"
#include "python/src/errors.h"

NB_MODULE(_native, module) {
  using namespace opforge::python;  // NOLINT(google-build-using-namespace)

  // A process has one set of classes, even if this is taken out of sys.modules and imported again.
  static nb::handle first;
  if (first.is_valid()) {
    module.attr("__dict__").attr("update")(first.attr("__dict__"));
    return;
  }
  first = module.inc_ref();

  // The registry keeps callbacks, and all that they refer to, until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::bad_alloc&) {
      RestoreException();
    }
  });

  BindDType(module);
  BindDim(module);
  BindIndexMap(module);
  BindType(module);
  BindTensor(module);
  BindSpan(module);
  BindFields(module);
  BindAttrs(module);
  BindExpr(module);
  BindNodes(module);
  BindBuilder(module);
  BindOp(module);
  BindCallbacks(module);
  BindRegistry(module);
  BindModule(module);
  BindPasses(module);
  BindRewrites(module);
  BindSymbolic(module);
  BindTransforms(module);
  BindCompare(module);
  BindData(module);
  BindEvaluate(module);
  BindRunner(module);
  BindFiles(module);
  BindOpSets(module);
}
