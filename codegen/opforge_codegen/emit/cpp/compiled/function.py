"""Writes one typed routine as a C++ function over "opforge/rule/rule.h"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from opforge_codegen import names
from opforge_codegen.emit.cpp.compiled import blocks, comments, syntax
from opforge_codegen.emit.cpp.compiled.blocks import Item, Line, Nest, Remark, Simple
from opforge_codegen.emit.cpp.compiled.symbols import Symbols, string_constant
from opforge_codegen.emit.cpp.compiled.syntax import Code, Joined, Local, call
from opforge_codegen.emit.cpp.layout import string_literal
from opforge_codegen.emit.cpp.spelling import dtype_constant, number
from opforge_codegen.rules import conditions, conversions, intrinsics, tree, types
from opforge_codegen.rules.tree import Effect, Expr, Notation, Routine, Variable
from opforge_codegen.rules.types import Tag

_UNCOUNTED_CALLS = 100
"""A function that makes more calls than this counts them as steps of the run."""


class FunctionWriter:
    """Statements go to the current block, and an expression gives its code.

    An expression that needs statements, as a comprehension does, puts them in the block first.
    """

    def __init__(self, routine: Routine, symbols: Symbols) -> None:
        self._routine = routine
        self._symbols = symbols
        self._block: list[Item] = []
        self._locals: dict[Variable, Local] = {}
        self._context = Local("context", "Context&", declared=True)
        self._place = self._context
        """What holds the line that is running, for errors."""
        self._taken = {"context": 1, "frame": 1}
        self._start = self._line = self._file_line(routine.line)
        self._mark = (Simple(self._line), 0)
        """The statement that records the current line, if that turns out to be needed."""
        self._judgements = 0

    def entry(self, name: str) -> list[Line]:
        """Code that the runtime starts: a rule, a check, a body and so on."""
        given = self._routine.given
        for load in given:
            self._local(load.variable)
        body = self._nested(self._routine.statements)
        used = blocks.Uses(body).all
        self._line = self._start
        for load in reversed(given):
            if self._locals[load.variable] in used:
                body[:0] = self._nested([load])
                used |= blocks.Uses(body[:1]).all
        layout = blocks.Layout(body)
        head = call(f"void {name}", f"{layout.unused(self._context)}Context& context")
        return self._definition(head, layout)

    def function(self) -> list[Line]:
        routine, self._place = self._routine, Local("frame", "Frame", declared=True)
        parameters, copies = [self._context], []
        for variable in routine.parameters:
            given = Variable(f"given {variable.name}", variable.type) if variable.mutated else None
            copies += [tree.Assign(variable, tree.read(given))] if given else []
            parameters.append(self._local(given or variable, declared=True))
        body = self._nested([*copies, *routine.statements])
        if routine.effects.calls > _UNCOUNTED_CALLS:
            body.insert(0, Simple(self._start, f"Steps({_UNCOUNTED_CALLS})"))
        if self._place in blocks.Uses(body).all:
            where = map(string_literal, (routine.name, routine.source.start.source.relative))
            frame = call("Frame frame", self._context, *where, str(self._start))
            body.insert(0, Simple(self._start, frame))
        layout = blocks.Layout(body)
        declared = [f"{layout.unused(local)}{local.type} {local.name}" for local in parameters]
        return self._definition(self._symbols.function_head(routine, declared), layout)

    def _definition(self, head: Code, layout: blocks.Layout) -> list[Line]:
        return [*blocks.code_lines((head, " {"), self._start), *layout.lines, Line("}")]

    def _file_line(self, line: int) -> int:
        return self._routine.source.locate_character(line, 0).line

    def _local(self, variable: Variable, declared: bool = False) -> Local:
        if variable not in self._locals:
            # Lower case keeps clear of the helpers and of most macros.
            base = "_".join(re.findall("[a-z0-9]+", variable.name.lower()))
            name = base = names.cpp_name(base if base[:1].isalpha() else "v" + base)
            while name in self._taken:
                self._taken[base] += 1
                name = f"{base.rstrip('_')}_{self._taken[base]}"
            self._taken[name] = 1
            type_, spell = variable.type, self._symbols.type
            spelt = f"Vector<{spell(type_.element)}>" if variable.mutated else spell(type_)
            may_be_const = not variable.mutated and type_.tag not in (Tag.STRUCT, Tag.INDEX_MAP)
            self._locals[variable] = Local(name, spelt, declared, may_be_const)
        return self._locals[variable]

    def _add(self, code: Code) -> None:
        self._block.append(Simple(self._line, code))

    def _assignment(self, variable: Variable, code: Code) -> Simple:
        return Simple(self._line, code, self._local(variable))

    def _note(self, effects: Effect) -> None:
        self._judgements += Effect.JUDGES in effects
        if Effect.FAULTS in effects:
            mark, line = self._mark
            mark.code = (self._place, f".line = {line}")

    def _nested(self, statements: Sequence[tree.Statement]) -> list[Item]:
        outer, self._block = self._block, []
        for statement in statements:
            self._statement(statement)
        inner, self._block = self._block, outer
        return inner

    def _statement(self, statement: tree.Statement) -> None:
        line = self._line
        match statement:
            case tree.Line(first=first, last=last):
                self._block += map(Remark, comments.of_statement(self._routine.source, first, last))
                self._line = self._file_line(first)
                self._mark = (Simple(self._line), first - self._routine.line + 1)
                self._block.append(self._mark[0])
            case tree.Assign(variable=variable, value=value):
                self._block.append(self._assignment(variable, self._code(value)))
            case tree.If(test=test, if_true=if_true, if_false=if_false):
                parts = self._code(test), self._nested(if_true), self._nested(if_false)
                self._block.append(Nest(line, "if", *parts))
            case tree.Fail(message=tree.Format(pieces=pieces)):
                self._add(call("Fail", *self._format(pieces)))
            case tree.Fail(message=message):
                text = message.value if isinstance(message, tree.Const) else None
                self._add(call("Fail", *self._format([text if isinstance(text, str) else message])))
            case tree.Return(value=value):
                self._add(self._return(value))
            case tree.Loop():
                self._loop(statement)
            case tree.Jump(leaves_loop=leaves_loop):
                self._add("break" if leaves_loop else "continue")
            case tree.Evaluate(value=value):
                self._evaluate(value)

    def _evaluate(self, value: Expr) -> None:
        code, value = self._code(value), _result_of(value)
        if value.type is not types.NONE and not isinstance(value, tree.Const):
            is_call = isinstance(value, tree.Call | tree.CallFunction | tree.CallOp)
            is_plain = is_call and not _is_operator(value)
            self._add(code if is_plain else call("static_cast<void>", code))

    def _return(self, value: Expr) -> Code:
        code = self._code(value)
        if value.type is types.NONE:
            return "return"
        if self._place is self._context:
            if value.type.tag is Tag.OPTIONAL:
                self._note(Effect.FAULTS)  # Code that may decline says where it did.
            code = call((self._context, ".Answer" if value.type is types.BOOL else ".Return"), code)
        return "return ", code

    def _loop(self, loop: tree.Loop) -> None:
        self._note(Effect.FAULTS)
        line, count = self._line, call("Steps", self._code(loop.count))
        index = self._local(loop.index, declared=True)
        end = self._local(Variable(f"{index.name} end", types.INT), declared=True)
        start = Joined([("Int ", index, " = 0"), (end, " = ", count)])
        head = Joined([start, (index, " < ", end), ("++", index)], "; ")
        body = self._nested(loop.body)
        self._block.append(Nest(line, "for", head, body))

    def _in_order(
        self, values: Sequence[Expr], spell: Callable[[Expr], Code] | None = None
    ) -> list[Code]:
        """C++ computes arguments in any order, and the first error must be Python's.

        So of two arguments that may refuse the call, the earlier goes to a variable.
        """
        codes: list[Code] = []
        earlier = None
        for value in values:
            place, before = len(self._block), self._judgements
            codes.append((spell or self._code)(value))
            if self._judgements == before:
                continue
            if earlier is not None:
                variable = Variable("checked", values[earlier].type)
                self._block.insert(place, self._assignment(variable, codes[earlier]))
                codes[earlier] = self._local(variable)
            earlier = len(codes) - 1
        return codes

    def _operand(self, value: Expr) -> Code:
        """The code of a value, in brackets unless it is one term."""
        code, value = self._code(value), _result_of(value)
        is_compound = _is_operator(value) or isinstance(value, tree.Logic | tree.Conditional)
        return syntax.bracketed(code) if is_compound else code

    def _apart(self, value: Expr) -> tuple[list[Item], Code]:
        """A value that may not be needed: the statements that it takes, and its code."""
        outer, self._block = self._block, []
        binds_tightly = _is_operator(value) and not tree.is_call(
            value, intrinsics.BIT_AND, intrinsics.BIT_OR, intrinsics.BIT_XOR
        )
        code = self._code(value) if binds_tightly else self._operand(value)
        inner, self._block = self._block, outer
        return inner, code

    def _code(self, value: Expr, borrowed: bool = False) -> Code:
        """`borrowed` says that nothing will keep a hold on the value."""
        symbols = self._symbols
        match value:
            case tree.Read(variable=variable):
                return self._local(variable), ".Share()" * (variable.mutated and not borrowed)
            case tree.Const():
                return self._constant(value)
            case tree.Call():
                return self._call(value)
            case tree.Block(statements=statements, result=result):
                for statement in statements:
                    self._statement(statement)
                return self._code(result, borrowed)
            case tree.CallFunction(function=function, arguments=arguments):
                self._note(Effect.FAULTS | Effect.JUDGES)
                name = symbols.function(function)
                return self._called(value, call(name, self._context, *self._in_order(arguments)))
            case tree.Display(items=items) if value.type.tag is Tag.LIST:
                element = symbols.type(value.type.element)
                return call(f"MakeList<{element}>", syntax.braced(self._in_order(items)))
            case tree.Display(items=items):
                return call(symbols.type(value.type), *self._in_order(items))
            case tree.Item(items=whole, index=index):
                return call(f"Get<{index}>", self._code(whole))
            case tree.Logic():
                return self._logic(value)
            case tree.Conditional():
                return self._conditional(value)
            case tree.Input(index=index):
                kind = "optional_input" if value.type.tag is Tag.OPTIONAL else "input"
                return call((self._context, f".{kind}"), str(index))
            case tree.Attrs(type=types.Type(struct=struct), index=which) if struct:
                fetch = (self._context, f".attrs<{symbols.struct(struct)}>")
                return call(fetch) if which is None else call(fetch, str(which))
            case tree.Member(struct=holder, field=field):
                enum = field.type.innermost.enum
                member = (self._operand(holder), f"->{names.cpp_name(field.name)}")
                return call("Load", member, *([symbols.choices(enum)] if enum else []))
            case tree.Format(pieces=pieces):
                return call("Format", *self._format(pieces))
        assert isinstance(value, tree.CallOp)
        return self._call_op(value)

    def _call(self, value: tree.Call) -> Code:
        intrinsic, given = value.intrinsic, value.arguments
        self._note(intrinsic.effects)
        if intrinsic.notation is Notation.OPERATOR:
            operands = self._in_order(given, self._operand)
            if len(operands) == 1:
                return intrinsic.spelling, operands[0]
            return Joined(operands, f" {intrinsic.spelling} ")
        borrowed = given[0] if Effect.BORROWS in intrinsic.effects else None
        arguments = self._in_order(given, lambda item: self._code(item, item is borrowed))
        function: Code = intrinsic.spelling
        if intrinsic.notation is Notation.METHOD:
            function = (arguments.pop(0), ".", function)
        elif intrinsic.notation is Notation.TEMPLATE:
            function = (function, f"<{self._symbols.type(value.type.element)}>")
        return self._called(value, call(function, *arguments))

    def _call_op(self, value: tree.CallOp) -> Code:
        self._note(Effect.FAULTS | Effect.JUDGES)
        inputs = self._in_order(value.inputs)
        fields = [syntax.braced([f'"{name}"', self._code(given)]) for name, given in value.fields]
        form = f'"{value.op.name}"', str(value.op.since)
        return call("CallOp", *form, syntax.braced(inputs), syntax.braced(fields))

    def _called(self, value: Expr, code: Code) -> Code:
        """What gives None is a void function in C++."""
        if value.type is not types.NONE:
            return code
        self._add(code)
        return "None{}"

    def _format(self, pieces: Sequence[str | Expr]) -> list[Code]:
        pattern = ""
        items: list[Code] = []
        for piece in pieces:
            if isinstance(piece, str) and "{" not in piece and "\0" not in piece:
                pattern += piece
                continue
            pattern += "{}"
            items.append(string_constant(piece) if isinstance(piece, str) else self._code(piece))
        return [string_literal(pattern), *([syntax.braced(items)] if items else [])]

    def _logic(self, logic: tree.Logic) -> Code:
        operands = [self._apart(conversions.widen(item, logic.type)) for item in logic.operands]
        self._block += operands[0][0]
        if logic.type is types.BOOL and not any(setup for setup, _ in operands[1:]):
            return Joined([code for _, code in operands], " && " if logic.is_and else " || ")
        result = Variable("holds", logic.type)
        so_far = conditions.outcome(tree.read(result), certain=not logic.is_and)
        goes_on = self._code(so_far if logic.is_and else intrinsics.NOT(so_far))
        self._block.append(self._assignment(result, operands[0][1]))
        for setup, code in operands[1:]:
            if logic.type is types.TRUTH:
                combine = intrinsics.AND if logic.is_and else intrinsics.OR
                code = call(combine.spelling, self._local(result), code)
            arm = [*setup, self._assignment(result, code)]
            self._block.append(Nest(self._line, "if", goes_on, arm))
        return self._local(result)

    def _conditional(self, value: tree.Conditional) -> Code:
        setup, test = self._apart(value.test)
        self._block += setup
        branches = [self._apart(value.if_true), self._apart(value.if_false)]
        if not any(setup for setup, _ in branches):
            return Joined([test, Joined([code for _, code in branches], " : ")], " ? ")
        result = Variable("chosen", value.type)
        arms = [[*setup, self._assignment(result, code)] for setup, code in branches]
        self._block.append(Nest(self._line, "if", test, *arms))
        return self._local(result)

    def _constant(self, constant: tree.Const) -> str:
        value, type_ = constant.value, constant.type
        if value is None:
            return "kUnknown" if type_ is types.DIM else self._symbols.type(type_) + "{}"
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str | bytes):
            return dtype_constant(str(value)) if type_ is types.DTYPE else string_constant(value)
        if value == 2**63 - 1 and type_ is types.INT:
            return "INT64_MAX"
        return f"Dim({number(value)})" if type_ is types.DIM else number(value)


def _result_of(value: Expr) -> Expr:
    """The value without the statements that prepare it."""
    while isinstance(value, tree.Block):
        value = value.result
    return value


def _is_operator(value: Expr) -> bool:
    return isinstance(value, tree.Call) and value.intrinsic.notation is Notation.OPERATOR
