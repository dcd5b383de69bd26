"""The rule language: a typed subset of Python that compiles to C++.

`check` parses an op set's functions, checks, rules and bodies into typed trees, and `emit` writes
those of one schema file as C++ over runtime/rule. docs/rules.md describes the language.
"""

from opforge_codegen.rules.checker import CheckedRules, check

__all__ = ["CheckedRules", "check"]
