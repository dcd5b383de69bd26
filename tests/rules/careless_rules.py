"""Seeded rules made by splicing pieces of others together with no regard for their types."""

import ast
import copy
import random
from dataclasses import replace

from opforge_codegen import rules
from opforge_codegen.diagnostics import Diagnostics, Snippet

ODD_VALUES = """
    None [] () (None,) [None] [[]] ([],a) UNKNOWN x [x] (x,x) value(x) int_value(x) tile tiles 1.5
    parts opt maybe dtype x.dtype x.shape x.shape[0] x.shape[0]*f x.shape[0]>1 'int8' b'ab' True
    value(x)[0] (a,s) (a,f) 2**63 -9223372036854775808 has_type(x) expect(x,x) mode grid
"""


class Splicer:
    def __init__(self, texts):
        statements = [node for text in texts for node in ast.parse(text).body]
        self._rules = [ast.parse(text) for text in texts]
        self._statements = statements
        self._odd = [ast.parse(text, mode="eval").body for text in ODD_VALUES.split()]
        self._expressions = [value for node in statements for _, _, value in _places(node)]

    def rule(self, seed):
        choose = random.Random(seed)
        module = copy.deepcopy(choose.choice(self._rules))
        if choose.random() < 0.3:
            module.body.insert(0, copy.deepcopy(choose.choice(self._statements)))
        for _ in range(choose.randint(1, 2)):
            holder, key, _ = choose.choice(_places(module))
            pool = choose.choice([self._odd, self._odd, self._expressions])
            holder[key] = copy.deepcopy(choose.choice(pool))
        try:
            return ast.unparse(module)
        except ValueError:  # Not every expression can stand in an f-string.
            return "return x"


def _places(root):
    """Each value that is read, with the list or dict that holds it and its key there."""
    places = []
    for node in ast.walk(root):
        if isinstance(node, ast.JoinedStr):
            continue
        for name, child in vars(node).items():
            is_list = isinstance(child, list)
            for key, value in enumerate(child) if is_list else [(name, child)]:
                is_read = isinstance(getattr(value, "ctx", ast.Load()), ast.Load)
                if isinstance(value, ast.expr) and is_read and name not in ("func", "format_spec"):
                    places.append((child if is_list else vars(node), key, value))
    return places


def passes(op_set, text):
    """Whether the checker accepts `text` as the rule of the set's first op."""
    (file,) = op_set.files
    op = replace(file.ops[0], rule=Snippet.of_text(text))
    diagnostics = Diagnostics()
    rules.check(replace(op_set, files=(replace(file, ops=(op,)),), deps=()), diagnostics)
    return not diagnostics.errors
