"""Reads the `examples` of an op."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, Location, Snippet
from opforge_codegen.loader.nodes import Mapping, Node, Scalar, Sequence
from opforge_codegen.loader.operands import BadOperand, OperandReader, read_operand
from opforge_codegen.loader.scalars import as_snippet, parse_python
from opforge_codegen.model import Example, Op, Operand, OpSet
from opforge_codegen.names import op_path, python_name

_CALLEE = re.compile(r"\s*([\w.]+)\s*\(", re.ASCII)
_STRING_OR_SCALAR_TYPE = re.compile(r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|(?<=\w)\[( *)\]""")
_LARGEST_NUMBER = 10**308


class BadExample(Exception):
    def __init__(self, location: Location, message: str) -> None:
        self.location = location
        self.message = message


def with_examples(op_set: OpSet, nodes: dict[Op, Mapping], diagnostics: Diagnostics) -> OpSet:
    """The set with the examples that `nodes` holds for each form."""
    spellings = {
        ".".join(map(python_name, parts)): op
        for visible in reversed(list(op_set.visible_sets()))
        for op in visible.ops.values()
        for parts in (_spellings(op) if visible is op_set else [op.name.split(".")])
    }

    def read(form: Op) -> Op:
        def find_op(name: str) -> Op | None:
            op = spellings.get(name.removeprefix("ops."))
            if op and op.origin.set_name == op_set.name and form.until:
                return op.at(form.until - 1)
            return op and op.at(op_set.version_of(op.origin.set_name))

        examples = _read_examples(form, nodes[form], OperandReader(find_op), diagnostics)
        return replace(form, examples=examples, earlier=tuple(map(read, form.earlier)))

    files = tuple(replace(file, ops=tuple(map(read, file.ops))) for file in op_set.files)
    return replace(op_set, files=files)


def _spellings(op: Op) -> list[list[str]]:
    return [op.name.split("."), op_path(op), [op.origin.set_name, *op_path(op)]]


def _read_examples(
    op: Op, node: Mapping, reader: OperandReader, diagnostics: Diagnostics
) -> tuple[Example, ...]:
    examples = []
    for item in node.items("examples"):
        if isinstance(item, Mapping) and (call := item.scalar("call")) and call.text.strip():
            try:
                examples.append(_example(op, item, as_snippet(call), reader))
            except BadExample as bad:
                diagnostics.error(bad.location, bad.message)
    return tuple(examples)


def _example(op: Op, node: Mapping, call: Snippet, reader: OperandReader) -> Example:
    result_node, error = node.get("result"), node.text("error")
    if bool(result_node) == bool(error):
        raise BadExample(node.location, "an example has either a 'result' or an 'error'")
    tree = _parse_call(op, call)
    try:
        spec = reader.call(op, tree)
    except BadOperand as bad:
        raise BadExample(locate(call, bad), bad.message) from None
    example = Example(
        call.text.strip(), spec.inputs, spec.arguments, call.start, doc=node.text("doc")
    )
    if result_node is None:
        return replace(example, error=error)

    _check_complete(op, example)
    result = as_text(result_node)
    return replace(example, result_text=result.text.strip(), result=_read_result(result))


def _parse_call(op: Op, call: Snippet) -> ast.Call:
    callee = _CALLEE.match(call.text)
    if callee:
        called = [python_name(part) for part in callee[1].split(".")]
        if any(called == [python_name(part) for part in parts] for parts in _spellings(op)):
            # An op's name may hold a keyword. A filler of the same length keeps the columns.
            text = call.text.replace(callee[1], "_" * len(callee[1]), 1)
            tree = parse_example(replace(call, text=text))
            if isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name):
                return tree
    raise BadExample(call.start, f"an example of op '{op.name}' must be a call {op.name}(...)")


def _read_result(result: Snippet) -> Operand:
    try:
        operand = read_operand(tree := parse_example(result), is_result=True)
        if operand is None:
            raise BadOperand(tree, "only a field of a tuple of results can be None")
        return operand
    except BadOperand as bad:
        raise BadExample(locate(result, bad), bad.message) from None


def _check_complete(op: Op, example: Example) -> None:
    least, most = op.least_inputs, len(op.inputs)
    if not least <= len(example.inputs) <= most:
        count = f"{least} to {most} inputs" if least < most else f"{most} input{'s' * (most != 1)}"
        message = f"op '{op.name}' takes {count}, not {len(example.inputs)}; fields go by keyword"
        raise BadExample(example.location, message)
    for field in op.fields:
        if field.required and field.name not in example.arguments:
            message = f"this call lacks '{field.name}', which has no default"
            raise BadExample(example.location, message)


def as_text(node: Node) -> Snippet:
    """`result: [3, 2]` reaches us as a YAML list, and is read like any other result."""
    if isinstance(node, Scalar):
        return as_snippet(node)
    if isinstance(node, Sequence):
        items = ", ".join(as_text(item).text for item in node.items)
        return Snippet(
            f"[{items}]".replace(".inf", "inf").replace(".nan", "nan"), node.location, False
        )
    raise BadExample(node.location, "'result' must be a type or values, not a mapping")


def parse_example(snippet: Snippet) -> ast.expr:
    if len(snippet.text) > limits.EXAMPLE_CHARACTERS:
        limit = f"{limits.EXAMPLE_CHARACTERS:,}"
        raise BadExample(snippet.start, f"an example may have {limit} characters at most")
    # `float32[]` is not Python. `float32()` is, and has the same length.
    text = _STRING_OR_SCALAR_TYPE.sub(lambda m: m[0] if m[1] is None else f"({m[1]})", snippet.text)
    try:
        tree = parse_python(text, "eval")
    except SyntaxError as error:
        location = snippet.locate_character(error.lineno or 1, max((error.offset or 1) - 1, 0))
        hint = "; an unknown dim is written None" * ("?" in text)
        raise BadExample(location, f"an example is Python syntax: {error.msg}{hint}") from None
    assert isinstance(tree, ast.Expression)
    # Short text can be neither deep nor huge, and most is short.
    if len(text) > limits.EXAMPLE_DEPTH:
        _check_size(tree, snippet.start)
    return tree.body


def _check_size(tree: ast.AST, location: Location) -> None:
    level = [tree]
    for _ in range(limits.EXAMPLE_DEPTH):
        constants = (node.value for node in level if isinstance(node, ast.Constant))
        if any(isinstance(value, int) and value > _LARGEST_NUMBER for value in constants):
            raise BadExample(location, "this example has a number that no dtype can hold")
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return
    limit = limits.EXAMPLE_DEPTH
    raise BadExample(location, f"an example may be nested {limit} levels deep at most")


def locate(snippet: Snippet, bad: BadOperand) -> Location:
    return snippet.locate(bad.node.lineno, bad.node.col_offset)
