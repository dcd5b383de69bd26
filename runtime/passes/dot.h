// Programs as Graphviz graphs, with an edge from each value to its users.

#ifndef OPFORGE_PASSES_DOT_H_
#define OPFORGE_PASSES_DOT_H_

#include <string>

#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

std::string ToDot(const Expr& expr);

// One cluster for each function.
std::string ToDot(const Module& module);

}  // namespace opforge

#endif  // OPFORGE_PASSES_DOT_H_
