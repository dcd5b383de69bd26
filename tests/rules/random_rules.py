"""Seeded rules over the variables of write_programs.py, which are all well typed."""

import random
import re

# The forms of an expression of each type. A word in angle brackets is an expression of that type.
FORMS = {
    "int": [
        *(f"(<int> {symbol} <int>)" for symbol in ("+", "-", "*", "&")),
        "(<int> // (<int> or 2))",
        "(<int> % (<int> or -3))",
        "-<int>",
        "abs(<int>)",
        "min(<int>, <int>)",
        "max(<ints>, default=<int>)",
        "len(<ints>)",
        "len(<dims>)",
        "sum(<ints>)",
        "(<ints> + [<int>])[<int> % 2 - 1]",
        "<ints>.count(<int>)",
        "round(<float>)",
        "floor(<float>)",
        "int(<bool>)",
        "(<optional> or <int>)",
        "scaled(<int>, by=<int>)",
        "bounds(<ints>, <int>)[1]",
        "len(<str>)",
    ],
    "float": ["(<int> / 4)", "(<float> * <float>)", "(<float> - <int>)", "max(<float>, <float>)"],
    "bool": [
        "(<int> < <int> <= <int>)",
        "(<float> > <int>)",
        "(<bool> and <bool>)",
        "(<bool> or <bool> or <bool>)",
        "(not <bool>)",
        "(not <ints>)",
        "(<int> in <ints>)",
        "(<ints> == <ints>)",
        "(<optional> is None)",
        "(<optional> == <int>)",
        "(<str> != <str>)",
        "any(<bool> for v in <ints>)",
        "all(v > w for v in <ints> for w in <ints> if <bool>)",
    ],
    "truth": [
        "(<dim> <= <dim>)",
        "(<dim> != <int>)",
        "(<truth> or <truth>)",
        "(<bool> and <truth>)",
        "(not <truth>)",
        "any(d > <int> for d in <dims>)",
        "(<dims> != <dims>)",
    ],
    "dim": [
        *(f"(<dim> {symbol} <dim>)" for symbol in "+-*"),
        "<int>",
        "(<dim> // (<int> or 2))",
        "(<dim> % (<int> or 3))",
        "ceil_div(<dim>, <int> or 2)",
        "max(<dim>, <dim>)",
        "sum(<dims>)",
        "floor(<dim> * 1.5)",
        "round(<dim> / 4)",
        "([<dim>] + <dims>)[-1]",
    ],
    "ints": [
        "[]",
        "[<int>, <int>]",
        "(<ints> + <ints>)",
        "<ints>[<int> :]",
        "<ints>[<optional> : <int> : -1]",
        "[<int> + v for v in <ints> if <bool>]",
        "[i * v for i, v in enumerate(<ints>)]",
        "[v - w for v, w in zip(<ints>, reversed(<ints>))]",
        "list(range(<int> % 4))",
        "sorted(<ints>)",
        "bump(<ints>)",
    ],
    "dims": ["<ints>", "[<dim>, *<dims>]", "<dims>[: <int>]", "[d + <dim> for d in <dims>]"],
    "optional": ["None", "<int>", "first_positive(<ints>)"],
    "str": ['f"{a}{s}"', "<str>[1:]", "(<str> + <str>)", "shout(<str>)"],
}
LEAVES = {
    "int": ["a", "b", "x.ndim", "0", "1", "3", "(-2)"],
    "float": ["f", "0.5"],
    "bool": ["flag", "(a < b)"],
    "truth": ["(prod(x.shape) > 4)", "flag"],
    "dim": ["prod(x.shape)", "(x.shape + [2])[0]"],
    "ints": ["xs", "ys"],
    "dims": ["x.shape"],
    "optional": ["opt"],
    "str": ["s", "mode"],
}
# Those of statements. [type] is a variable of that type, and {} a nested block.
STATEMENTS = [
    *(f"[{type_}] = <{type_}>" for type_ in FORMS),
    "[int] += <int>",
    "[dim] *= <dim>",
    "[int], [int] = <int>, <int>",
    "[ints], [dims] = <ints>, <dims>",
    "[ints].append(<int>)",
    "[dims].append(<dim>)",
    "[dims].extend(<dims>)",
    "[ints].insert(<int>, <int>)",
    "[ints][<int> : <int>] = <ints>",
    "if ints0:\n    ints0[-1] = <int>",
    "if optional0 is not None:\n    int0 = optional0 + <int>",
    "if optional0 is None:\n    optional0 = <int>",
    "assert <truth> or <bool> or <bool>, 'refused'",
]
BLOCKS = [
    "if <bool>:\n{}",
    "if <bool>:\n{}\nelif <bool>:\n{}\nelse:\n{}",
    "for [int] in <ints>[:3]:\n{}",
    "for [int], [dim] in enumerate(<dims>[:3]):\n{}",
    "for _ in range(<int> % 3):\n{}\n    if <bool>:\n        break\n{}",
    "for _ in range(2):\n{}\n    if <bool>:\n        continue\n{}",
]


class RuleWriter:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._leaves = {type_: list(leaves) for type_, leaves in LEAVES.items()}

    def rule(self):
        lines = []
        for type_ in FORMS:
            lines.append(f"{type_}0 = {self._expression(type_, 1)}")
            self._leaves[type_] += [f"{type_}0"] * 2
        lines += [self._statement(2) for _ in range(4)]
        shown = ", ".join(f"{type_}0" for type_ in FORMS)
        result = "Tensor([abs(d) for d in [dim0, *dims0][:8]], x.dtype)"
        return "\n".join([*lines, f"if lambda_ > 0:\n    show({shown})", f"return {result}"])

    def _expression(self, type_, depth):
        if depth == 0 or self._random.random() < 0.2:
            return self._random.choice(self._leaves[type_])
        conditional = f"(<{type_}> if <bool> else <{type_}>)"
        return self._filled(self._random.choice([*FORMS[type_], conditional]), depth - 1)

    def _filled(self, form, depth):
        return re.sub(r"<(\w+)>", lambda hole: self._expression(hole[1], depth), form)

    def _statement(self, depth):
        forms = BLOCKS if depth and self._random.random() < 0.5 else STATEMENTS
        form = re.sub(r"\[(\w+)\]", r"\g<1>0", self._random.choice(forms))
        return re.sub("{}", lambda _: self._block(depth - 1), self._filled(form, 2))

    def _block(self, depth):
        statements = [self._statement(depth) for _ in range(self._random.randint(1, 2))]
        return "\n".join("    " + line for line in "\n".join(statements).split("\n"))
