"""The rule language: a typed subset of Python.

`check` parses an op set's functions, checks, rules and bodies into the typed trees of `tree`, which
`emit.cpp.compiled` writes as C++ over runtime/rule. `intrinsics` lists what they can ask of it.
docs/rules.md describes the language.
"""

from opforge_codegen.rules.checker import CheckedRules, check

__all__ = ["CheckedRules", "check"]
