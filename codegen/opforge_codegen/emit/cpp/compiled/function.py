"""Writes one typed routine as a C++ function over "opforge/rule/rule.h"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from opforge_codegen import names
from opforge_codegen.emit.cpp.compiled import blocks
from opforge_codegen.emit.cpp.compiled.blocks import MARK, Item, Nest, Text
from opforge_codegen.emit.cpp.layout import string_literal
from opforge_codegen.emit.cpp.spelling import dtype_constant, number
from opforge_codegen.model import Enum
from opforge_codegen.rules import conversions, tree, types
from opforge_codegen.rules.tree import Expr, Routine, Variable
from opforge_codegen.rules.types import Tag, Type

_CPP_TYPES = {
    Tag.BOOL: "bool",
    Tag.TRUTH: "Truth",
    Tag.INT: "Int",
    Tag.FLOAT: "double",
    Tag.NUMBER: "double",
    Tag.DIM: "Dim",
    Tag.SCALED: "Scaled",
    Tag.STR: "Str",
    Tag.BYTES: "Str",
    Tag.DTYPE: "DType",
    Tag.TENSOR: "Tensor",
    Tag.ANY: "Tensor",
    Tag.INDEX_MAP: "const IndexMap*",
    Tag.INT_OR_LIST: "IntOrList",
    Tag.NONE: "None",
    Tag.NOTHING: "None",
    Tag.LIST: "List",
    Tag.TUPLE: "Tuple",
    Tag.OPTIONAL: "Optional",
}
_HELPERS_WITHOUT_FAULTS = """
    AsInt AsList Bits ByteCount Certainly DTypeOf Equal Fields Greater GreaterEqual HasType IsInt
    IsKnown IsNone IsTensor IsUnknown Kind Len Less LessEqual Pack Possibly Rank Shape Some ToDim
    ToDims ToFloat ToInt ToTruth Unwrap
"""
_FAULTLESS = frozenset(_HELPERS_WITHOUT_FAULTS.split())
"""Helpers whose errors name no line, so that a statement made of them need not record its own."""
_JUDGES = frozenset(("Broadcast", "Exactly", "Known", "Relayout", "Unify", "WrapAxis"))
"""Helpers that, like functions and ops, are there to refuse a bad call."""
_ONLY_READ_THEIR_LIST = frozenset(("At", "Concat", "Contains", "Count", "Len", "Prod", "Sum"))
_UNCOUNTED_CALLS = 100
"""A function that makes more calls than this counts them as steps of the run."""


def cpp_type(type_: Type) -> str:
    if type_.struct:
        return f"const {names.cpp_struct(type_.struct)}*"
    arguments = f"<{', '.join(map(cpp_type, type_.parts))}>" if type_.parts else ""
    return _CPP_TYPES[type_.tag] + arguments


class FunctionWriter:
    """Statements go to the current block, and an expression gives its text.

    An expression that needs statements, as a comprehension does, puts them in the block first.
    """

    def __init__(
        self, function_name: Callable[[Routine], str], choices_name: Callable[[Enum], str]
    ) -> None:
        self._function_name = function_name
        self._choices_name = choices_name
        self._block: list[Item] = []
        self._names: dict[Variable, str] = {}
        self._taken = {"context": 1}
        self._types: dict[str, str] = {}
        self._is_entry = False
        self._line = (Text(""), 0)
        self._judgements = 0

    def entry(self, routine: Routine) -> tuple[str, list[str]]:
        """The parameter list and the lines of a rule, check or body."""
        self._is_entry = True
        for given in routine.given:
            self._variable(given.variable)
        body = self._nested(routine.statements)
        used = blocks.Layout(body, {}).used
        loads: list[Item] = []
        for given in reversed(routine.given):
            if self._names[given.variable] in used:
                loads[:0] = self._nested([given])
                used.update(blocks.Layout(loads[:1], {}).used)
        lines = blocks.Layout(loads + body, self._types).lines
        uses_context = any("context." in line for line in lines)
        return "Context& context" if uses_context else "Context&", lines

    def function(self, routine: Routine) -> tuple[str, list[str]]:
        """The parameter list and the lines of a function."""
        parameters = [self._variable(parameter)[1:] for parameter in routine.parameters]
        declared = {name: self._types.pop(name) for name in parameters}
        body = self._nested(routine.statements)
        if routine.effects.calls > _UNCOUNTED_CALLS:
            body.insert(0, Text(f"Steps({_UNCOUNTED_CALLS})"))
        layout = blocks.Layout(body, self._types)
        return ", ".join(
            f"{'' if name in layout.read else '[[maybe_unused]] '}{type_} {name}"
            for name, type_ in declared.items()
        ), layout.lines

    def _variable(self, variable: Variable) -> str:
        if variable not in self._names:
            # Lower case keeps clear of the helpers and of most macros.
            base = "_".join(re.findall("[a-z0-9]+", variable.name.lower()))
            name = base = names.cpp_name(base if base[:1].isalpha() else "v" + base)
            while name in self._taken:
                self._taken[base] += 1
                name = f"{base.rstrip('_')}_{self._taken[base]}"
            self._taken[name] = 1
            self._names[variable] = name
            type_ = cpp_type(variable.type)
            self._types[name] = type_.replace("List", "Vector", 1) if variable.mutated else type_
        return MARK + self._names[variable]

    def _assignment(self, variable: Variable, text: str) -> Text:
        return Text(text, self._variable(variable)[1:])

    def _may_fault(self, judges: bool = False) -> None:
        self._judgements += judges
        mark, line = self._line
        if self._is_entry:
            mark.text = f"context.line = {line}"

    def _nested(self, statements: Sequence[tree.Statement]) -> list[Item]:
        outer, self._block = self._block, []
        for statement in statements:
            self._statement(statement)
        inner, self._block = self._block, outer
        return inner

    def _statement(self, statement: tree.Statement) -> None:
        item: Item | None = None
        match statement:
            case tree.Line(number=line):
                self._line = (item := Text(""), line)
            case tree.Assign(variable=variable, value=value):
                item = self._assignment(variable, self._text(value))
            case tree.If(test=test, if_true=if_true, if_false=if_false):
                item = Nest(
                    f"if ({self._text(test)})", self._nested(if_true), self._nested(if_false)
                )
            case tree.Fail(message=tree.Format(pieces=pieces)):
                item = Text(f"Fail({self._format(pieces)})")
            case tree.Fail(message=message):
                piece = message.value if isinstance(message, tree.Const) else None
                item = Text(f"Fail({self._format([piece if isinstance(piece, str) else message])})")
            case tree.Return(value=value):
                item = Text(self._return(value))
            case tree.Mutate(variable=variable, method=method, arguments=arguments):
                self._may_fault()
                item = Text(f"{self._variable(variable)}.{method}({self._list(arguments)})")
            case tree.Loop():
                item = self._loop(statement)
            case tree.Jump(keyword=keyword):
                item = Text(keyword)
            case tree.Evaluate(value=value):
                self._evaluate(value)
        if item:
            self._block.append(item)

    def _evaluate(self, value: Expr) -> None:
        text = self._text(value)
        while isinstance(value, tree.Block):
            value = value.result
        if value.type is not types.NONE and not isinstance(value, tree.Const):
            is_call = isinstance(value, tree.Call | tree.CallFunction | tree.CallOp)
            self._block.append(Text(text if is_call else f"static_cast<void>({text})"))

    def _return(self, value: Expr) -> str:
        text = self._text(value)
        if value.type is types.NONE:
            return "return"
        return f"return context.Return({text})" if self._is_entry else f"return {text}"

    def _loop(self, loop: tree.Loop) -> Nest:
        self._may_fault()
        count = self._text(loop.count)
        index = self._variable(loop.index)
        end = self._variable(Variable(index[1:] + "_end", types.INT))
        for name in index, end:
            self._types.pop(name[1:], None)
        head = f"for (Int {index} = 0, {end} = Steps({count}); {index} < {end}; ++{index})"
        return Nest(head, self._nested(loop.body))

    def _list(self, values: Sequence[Expr]) -> str:
        return ", ".join(self._in_order(values, self._text))

    def _in_order(self, values: Sequence[Expr], spell: Callable[[Expr], str]) -> list[str]:
        """C++ computes arguments in any order, and the first error must be Python's.

        So of two arguments that may refuse the call, the earlier goes to a variable.
        """
        texts: list[str] = []
        earlier = None
        for value in values:
            place, before = len(self._block), self._judgements
            texts.append(spell(value))
            if self._judgements == before:
                continue
            if earlier is not None:
                variable = Variable("checked", values[earlier].type)
                self._block.insert(place, self._assignment(variable, texts[earlier]))
                texts[earlier] = self._variable(variable)
            earlier = len(texts) - 1
        return texts

    def _operand(self, value: Expr) -> str:
        """The text of a value, in brackets unless it is one term."""
        text = self._text(value)
        while isinstance(value, tree.Block):
            value = value.result
        compound = isinstance(value, tree.Operator | tree.Logic | tree.Conditional)
        return f"({text})" if compound else text

    def _apart(self, value: Expr) -> tuple[list[Item], str]:
        """A value that may not be needed: the statements that it takes, and its text."""
        outer, self._block = self._block, []
        loose = isinstance(value, tree.Operator) and value.symbol not in "&|^"
        text = self._text(value) if loose else self._operand(value)
        inner, self._block = self._block, outer
        return inner, text

    def _text(self, value: Expr) -> str:
        match value:
            case tree.Read(variable=variable):
                return self._variable(variable) + ".Share()" * variable.mutated
            case tree.Const():
                return _constant(value)
            case tree.Call():
                return self._call(value)
            case tree.Operator(symbol=symbol, operands=[operand]):
                return symbol + self._operand(operand)
            case tree.Operator(symbol=symbol, operands=operands):
                return f" {symbol} ".join(self._in_order(operands, self._operand))
            case tree.Block(statements=statements, result=result):
                for statement in statements:
                    self._statement(statement)
                return self._text(result)
            case tree.CallFunction(function=function, arguments=arguments):
                self._may_fault(judges=True)
                return self._called(
                    value, f"{self._function_name(function)}({self._list(arguments)})"
                )
            case tree.Display(items=items) if value.type.tag is Tag.LIST:
                return f"MakeList<{cpp_type(value.type.element)}>({{{self._list(items)}}})"
            case tree.Display(items=items):
                return f"{cpp_type(value.type)}({self._list(items)})"
            case tree.Logic():
                return self._logic(value)
            case tree.Conditional():
                return self._conditional(value)
            case tree.Member(struct=struct, field=field):
                enum = field.type.innermost.enum
                choices = f", {self._choices_name(enum)}" if enum else ""
                return f"Load({self._operand(struct)}->{names.cpp_name(field.name)}{choices})"
            case tree.Format(pieces=pieces):
                return f"Format({self._format(pieces)})"
        assert isinstance(value, tree.CallOp)
        self._may_fault(judges=True)
        fields = ", ".join([f'{{"{name}", {self._text(field)}}}' for name, field in value.fields])
        return f'CallOp("{value.name}", {{{self._list(value.inputs)}}}, {{{fields}}})'

    def _call(self, call: tree.Call) -> str:
        helper = call.helper
        if helper not in _FAULTLESS and not helper.startswith(("context.", "Get<")):
            self._may_fault(judges=helper in _JUDGES)
        arguments = self._in_order(call.arguments, self._text)
        if helper in _ONLY_READ_THEIR_LIST:
            arguments = [text.removesuffix(".Share()") for text in arguments[:1]] + arguments[1:]
        if call.typed:
            named = call.type.struct and names.cpp_struct(call.type.struct)
            helper += f"<{named or cpp_type(call.type.element)}>"
        return self._called(call, f"{helper}({', '.join(arguments)})")

    def _called(self, call: Expr, text: str) -> str:
        """What gives None is a void function in C++."""
        if call.type is not types.NONE:
            return text
        self._block.append(Text(text))
        return "None{}"

    def _format(self, pieces: Sequence[str | Expr]) -> str:
        pattern, items = "", []
        for piece in pieces:
            if isinstance(piece, str) and "{" not in piece and "\0" not in piece:
                pattern += piece
            else:
                pattern += "{}"
                items.append(
                    string_constant(piece) if isinstance(piece, str) else self._text(piece)
                )
        return string_literal(pattern) + (f", {{{', '.join(items)}}}" if items else "")

    def _logic(self, logic: tree.Logic) -> str:
        operands = [self._apart(conversions.widen(item, logic.type)) for item in logic.operands]
        self._block += operands[0][0]
        if logic.type is types.BOOL and not any(setup for setup, _ in operands[1:]):
            return (" && " if logic.is_and else " || ").join(text for _, text in operands)
        result = Variable("holds", logic.type)
        name = self._variable(result)
        self._block.append(self._assignment(result, operands[0][1]))
        for setup, text in operands[1:]:
            test = name if logic.is_and else f"!{name}"
            if logic.type is types.TRUTH:
                test = f"Possibly({test})"
                text = f"{'And' if logic.is_and else 'Or'}({name}, {text})"
            self._block.append(Nest(f"if ({test})", [*setup, self._assignment(result, text)]))
        return name

    def _conditional(self, value: tree.Conditional) -> str:
        setup, test = self._apart(value.test)
        self._block += setup
        branches = [self._apart(value.if_true), self._apart(value.if_false)]
        if not any(setup for setup, _ in branches):
            return f"{test} ? {branches[0][1]} : {branches[1][1]}"
        result = Variable("chosen", value.type)
        arms = [[*setup, self._assignment(result, text)] for setup, text in branches]
        self._block.append(Nest(f"if ({test})", *arms))
        return self._variable(result)


def string_constant(text: str | bytes) -> str:
    return string_literal(text) + "_s"


def _constant(constant: tree.Const) -> str:
    value, type_ = constant.value, constant.type
    if value is None:
        return "kUnknown" if type_ is types.DIM else cpp_type(type_) + "{}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | bytes):
        return dtype_constant(str(value)) if type_ is types.DTYPE else string_constant(value)
    if value == 2**63 - 1 and type_ is types.INT:
        return "INT64_MAX"
    text = number(value)
    return f"Dim({text})" if type_ is types.DIM else text
