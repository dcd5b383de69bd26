"""Checks the `match` of a rewrite, and gives it as a graph.

A pattern is written as a body is, but only with assignments, calls of ops and one `return`. A name
that it does not assign is free, and is bound to whatever stands in its place.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Sequence
from dataclasses import dataclass, field

from opforge_codegen import limits
from opforge_codegen.diagnostics import suggest
from opforge_codegen.loader.operands import BadOperand, read_operand
from opforge_codegen.model import Field, FieldType, Input, InputKind, Kind, Op, TensorSpec, Value
from opforge_codegen.names import python_name
from opforge_codegen.rules import arguments, intrinsics, op_calls, operators, tree, types
from opforge_codegen.rules.context import Context, quote
from opforge_codegen.rules.tree import Expr


class Form(enum.Enum):
    NAME = enum.auto()
    OPTIONAL_NAME = enum.auto()
    OMITTED = enum.auto()
    CONSTANT = enum.auto()
    CALL = enum.auto()
    TUPLE = enum.auto()
    OUTPUT = enum.auto()


@dataclass(eq=False)
class FieldName:
    """A name that is bound to the value of a field, first in the call `part`."""

    name: str
    field: Field
    part: Part


@dataclass(eq=False)
class Part:
    """A node of a pattern. Which members it uses depends on its form."""

    form: Form
    index: int
    line: int
    name: str = ""
    children: Sequence[Part] = ()
    """A call has one for each input of its op."""
    input: Input | None = None
    """The input in which a name first stands."""
    op: Op | None = None
    version: int = 1
    fields: dict[Field, FieldName | Value] = field(default_factory=dict)
    output: int = 0
    commutes: bool = False
    constant: TensorSpec | None = None
    """As written, so without a dtype unless that is given."""
    builds: Expr | None = None
    """Makes the constant, in the dtype of input 0 unless it has its own."""


@dataclass
class Pattern:
    parts: list[Part] = field(default_factory=list)
    """Each after its children."""
    results: list[Part] = field(default_factory=list)
    values: dict[str, Part] = field(default_factory=dict)
    """By free name, and by the names that the pattern assigns."""
    fields: dict[str, FieldName] = field(default_factory=dict)
    """Those of a `**rest` go by `rest.axis`."""
    groups: list[str] = field(default_factory=list)


_STATEMENTS = "a pattern holds only assignments and a 'return'; conditions belong in 'replace'"
_VALUES = "a name, a call of an op, an output of one, const(...), optional(name) or None"
_LITERAL_KINDS = frozenset(Kind) - {Kind.EXPR, Kind.INDEX_MAP, Kind.STRUCT}


class PatternChecker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._outputs: dict[tuple[Part, int], Part] = {}
        self._places: dict[Part, ast.AST] = {}
        self.pattern = Pattern()

    def check(self, nodes: Sequence[ast.stmt]) -> None:
        context = self._context
        if not nodes or not isinstance(last := nodes[-1], ast.Return) or not last.value:
            context.refuse(nodes[-1] if nodes else ast.Pass(), "a pattern ends with 'return'")
        for node in nodes[:-1]:
            match node:
                case ast.Assign(targets=[target], value=value):
                    self._assign(target, self._value(value, None))
                case _:
                    context.refuse(node, _STATEMENTS)
        results = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
        for result in results:
            part = self._value(result, None)
            if part.form not in (Form.CALL, Form.OUTPUT) or part in self.pattern.results:
                context.refuse(result, "each result of a pattern is a call, or an output of one")
            self.pattern.results.append(part)
        if not results:
            context.refuse(last, "a pattern needs a result")
        self._check_whole(last)

    def _add(self, form: Form, node: ast.expr, name: str, children: Sequence[Part] = ()) -> Part:
        parts = self.pattern.parts
        if len(parts) >= limits.PATTERN_PARTS:
            self._context.refuse(node, f"a pattern may have {limits.PATTERN_PARTS} parts at most")
        parts.append(part := Part(form, len(parts), node.lineno, name, children))
        self._places[part] = node
        return part

    def _require_new(self, node: ast.AST, name: str) -> None:
        pattern, context = self.pattern, self._context
        if name in pattern.values or name in pattern.fields or name in pattern.groups:
            context.refuse(node, f"'{name}' already stands for something else in this pattern")
        if name in context.op_aliases or name == "ops":
            context.refuse(node, f"'{name}' stands for ops, so it cannot be bound")

    def _assign(self, target: ast.expr, part: Part) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for index, item in enumerate(target.elts):
                if not isinstance(item, ast.Name) or item.id != "_":
                    self._assign(item, self._output(item, part, index))
        elif isinstance(target, ast.Name):
            self._require_new(target, target.id)
            self.pattern.values[target.id] = part
        else:
            self._context.refuse(target, "a pattern assigns only to names")

    def _value(self, node: ast.expr, input_: Input | None) -> Part:
        """`input_` is where it stands, if that is in a call."""
        context = self._context
        with context.within(context.scope):
            context.descend(node)
            match node:
                case ast.Name(id=name):
                    return self._name(node, name, input_, Form.NAME)
                case ast.Call(func=ast.Name(id="optional"), args=[ast.Name(id=name)], keywords=[]):
                    self._require_optional(node, input_)
                    return self._name(node, name, input_, Form.OPTIONAL_NAME)
                case ast.Constant(value=None):
                    self._require_optional(node, input_)
                    return self._add(Form.OMITTED, node, "None")
                case ast.Call(func=ast.Name(id="const")):
                    return self._constant(node)
                case ast.Call(func=ast.Name(id=name)) if name in context.op_aliases:
                    return self._call(node, name)
                case ast.Call(func=function) if name := op_calls.op_name(context, function) or "":
                    return self._call(node, name)
                case ast.List() | ast.Tuple() if input_ and input_.kind is not InputKind.TENSOR:
                    item = Input(input_.name, "", input_.location, dtypes=input_.dtypes)
                    items = [self._value(element, item) for element in node.elts]
                    return self._add(Form.TUPLE, node, quote(node), items)
                case ast.Subscript(value=whole, slice=ast.Constant(value=int(index))):
                    return self._output(node, self._value(whole, None), index)
                case ast.Attribute(value=whole, attr=name) if not op_calls.op_name(context, node):
                    return self._named_output(node, self._value(whole, None), name)
        is_number = isinstance(node, ast.Constant | ast.UnaryOp | ast.List)
        context.refuse(node, f"in a pattern a value is {_VALUES}" + "; use const()" * is_number)

    def _require_optional(self, node: ast.expr, input_: Input | None) -> None:
        if not input_ or not input_.optional:
            self._context.refuse(node, f"'{quote(node)}' can only stand for an optional input")

    def _name(self, node: ast.expr, name: str, input_: Input | None, form: Form) -> Part:
        values = self.pattern.values
        if name not in values:
            if not input_:
                self._context.refuse(node, f"'{name}' is not assigned{suggest(name, values)}")
            self._require_new(node, name)
            values[name] = self._add(form, node, name)
            values[name].input = input_
        if (values[name].form is Form.OPTIONAL_NAME) != (form is Form.OPTIONAL_NAME):
            self._context.refuse(node, f"'{name}' must be optional() everywhere or nowhere")
        return values[name]

    def _constant(self, node: ast.Call) -> Part:
        context = self._context
        given = arguments.bind(context, node, "const", ("value", "dtype"), ("dtype",))
        try:
            written = read_operand(given["value"], is_result=True)
        except BadOperand:
            written = None
        if not isinstance(written, TensorSpec) or written.values is None or written.dtype:
            context.refuse(given["value"], "a pattern's constant is a number or a list of them")
        # An example may write `inf` or `nan`, but the rule language has no such names.
        is_name = isinstance(given["value"], ast.Name)
        literal = ast.Constant(written.values[0]) if is_name else given["value"]
        value = operators.sequence(context.value(ast.copy_location(literal, given["value"])))
        part = self._add(Form.CONSTANT, node, quote(node))
        dtype: Expr = intrinsics.DTYPE_OF(tree.Input(types.TENSOR, 0))
        if "dtype" in given:
            dtype = context.typed(given["dtype"], types.DTYPE, "'dtype' of const()")
        named = str(dtype.value) if isinstance(dtype, tree.Const) else None
        part.constant = TensorSpec(written.shape, named, written.values)
        part.builds = intrinsics.MAKE_CONSTANT(value, dtype)
        return part

    def _named_output(self, node: ast.expr, call: Part, name: str) -> Part:
        names = [python_name(o.name) for o in call.op.outputs if not o.is_tuple] if call.op else []
        if name not in names:
            self._context.refuse(node, f"{call.name} has no output '{name}'{suggest(name, names)}")
        return self._output(node, call, names.index(name))

    def _output(self, node: ast.expr, call: Part, index: int) -> Part:
        if not call.op:
            self._context.refuse(node, "only a call has outputs; bind a tuple with [a, b]")
        outputs = call.op.outputs
        if index >= (len(outputs) if outputs and not outputs[-1].is_tuple else 2**31):
            self._context.refuse(node, f"{call.name} has no output {index}")
        if (call, index) not in self._outputs:
            part = self._add(Form.OUTPUT, node, f"output {index} of {call.name}", [call])
            part.output = index
            self._outputs[call, index] = part
        return self._outputs[call, index]

    def _call(self, node: ast.Call, name: str) -> Part:
        context = self._context
        op, callee = op_calls.resolve(context, node, name)
        inputs, fields, optional = op_calls.parameters(op)
        groups = [keyword for keyword in node.keywords if keyword.arg is None]
        named = [keyword for keyword in node.keywords if keyword.arg is not None]
        plain = ast.copy_location(ast.Call(node.func, node.args, named), node)
        optional += fields if groups else ()
        given = arguments.bind(context, plain, callee, [*inputs, *fields], optional)
        for key, place in given.items():
            parameter = inputs.get(key) or fields[key]
            op_calls.require_version(context, place, op, parameter, f"'{key}' of {callee}()")

        def child(key: str) -> Part:
            if key not in given:
                return self._add(Form.OMITTED, node, "None")
            return self._value(given[key], inputs[key])

        part = self._add(Form.CALL, node, op.name, context.each(inputs, child))
        part.op, part.version = op, context.library.version_of(op, None)
        if op.commutative and len(part.children) == 1:
            part.children[0].commutes = len(part.children[0].children) == 2
        for key in (key for key in fields if key in given):
            part.fields[fields[key]] = self._field(given[key], fields[key], part, callee)
        for group in groups:
            self._group(group, part, [f for key, f in fields.items() if key not in given])
        return part

    def _field(self, node: ast.expr, field_: Field, call: Part, callee: str) -> FieldName | Value:
        if isinstance(node, ast.Name):
            return self._field_name(node, node.id, field_, call)
        context, what = self._context, f"'{python_name(field_.name)}' of {callee}()"
        try:
            literal = ast.literal_eval(node)
        except (ValueError, TypeError, SyntaxError):
            context.refuse(node, f"in a pattern, {what} is a literal or a name")
        if literal is not None and field_.type.innermost.kind not in _LITERAL_KINDS:
            context.refuse(node, f"{what} cannot be written out in a pattern; bind it to a name")
        value = context.value(node, types.of_field(field_.type))
        op_calls.field_value(context, node, value, field_, what)
        return _stored(literal, field_.type)

    def _field_name(self, node: ast.AST, name: str, field_: Field, call: Part) -> FieldName:
        fields = self.pattern.fields
        if name not in fields:
            self._require_new(node, name)
            fields[name] = FieldName(name, field_, call)
        first, here = (types.present(types.of_field(f.type)) for f in (fields[name].field, field_))
        if types.stored(first) is not types.stored(here):
            self._context.refuse(node, f"'{name}' is {first} before, and {here} here")
        return fields[name]

    def _group(self, keyword: ast.keyword, call: Part, rest: Sequence[Field]) -> None:
        if not isinstance(keyword.value, ast.Name):
            self._context.refuse(keyword, "** takes a name, which binds the other fields")
        name = keyword.value.id
        if name not in self.pattern.groups:
            self._require_new(keyword, name)
            self.pattern.groups.append(name)
        for field_ in rest:
            if call.version in field_.versions:
                member = f"{name}.{python_name(field_.name)}"
                call.fields[field_] = self._field_name(keyword, member, field_, call)

    def _check_whole(self, last: ast.Return) -> None:
        context, pattern = self._context, self.pattern
        below: dict[Part, set[Part]] = {}
        for part in pattern.parts:
            below[part] = {part}.union(*(below[child] for child in part.children))
        used = set[Part]().union(*(below[result] for result in pattern.results))
        for name, part in pattern.values.items():
            if part not in used and not part.input:
                context.refuse(self._places[part], f"no result depends on '{name}'")
        # The matcher goes from one result to the others through the values that they share.
        linking = {p for p in used if p.form in (Form.NAME, Form.CALL, Form.OUTPUT, Form.TUPLE)}
        found = set(below[pattern.results[0]])
        for _ in pattern.results:
            found.update(*(below[r] for r in pattern.results if below[r] & found & linking))
        if found != used:
            context.refuse(last, "the results of a pattern must share a value")
        swaps = sum(p.commutes or bool(p.op and p.op.commutative) for p in pattern.parts)
        if swaps > (limit := limits.PATTERN_COMMUTATIVE_CALLS):
            context.refuse(last, f"a pattern may have {limit} commutative calls at most")


def _stored(literal: object, type_: FieldType) -> Value:
    """A literal that the checker has passed, as a value of the field."""
    if literal is not None and type_.kind is Kind.OPTIONAL and type_.element:
        return _stored(literal, type_.element)
    if type_.from_int and isinstance(literal, int):
        literal = [literal] * type_.from_int
    if isinstance(literal, list | tuple):
        return tuple(_stored(item, type_.element or FieldType(Kind.INT)) for item in literal)
    assert literal is None or isinstance(literal, int | float | str | bytes)
    if type_.kind is Kind.FLOAT and isinstance(literal, int):
        return float(literal)
    return bool(literal) if type_.kind is Kind.BOOL else literal
