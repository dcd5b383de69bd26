"""The keys of a schema file, described once for the loader and for the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from opforge_codegen import limits
from opforge_codegen.dtypes import DTYPE_CLASSES, DTYPES
from opforge_codegen.model import OPERATORS, VALUE_KINDS, Kind


@dataclass(frozen=True)
class Text:
    """Any scalar. `suggestions` are what an editor offers, and do not limit it."""

    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Name:
    """A scalar that matches `pattern`, which `rule` puts into words."""

    pattern: str
    rule: str


@dataclass(frozen=True)
class Word:
    """One of a fixed list of words. `advice` is for words that people bring from elsewhere."""

    noun: str
    choices: tuple[str, ...]
    advice: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Flag:
    """True or false, or one of the words in `others`."""

    others: tuple[str, ...] = ()


@dataclass(frozen=True)
class Integer:
    minimum: int
    maximum: int


@dataclass(frozen=True)
class Typed:
    """A value that is read by the type of its field."""


@dataclass(frozen=True)
class ListOf:
    item: Shape


@dataclass(frozen=True)
class MapOf:
    """A mapping whose keys the author chooses. Each is the name of a `noun`."""

    noun: str
    name: Name | Text | Integer
    value: Shape


@dataclass(frozen=True)
class OneOf:
    """Alternatives that differ in being a scalar, a list or a mapping."""

    options: tuple[Shape, ...]


@dataclass(frozen=True)
class Key:
    shape: Shape
    doc: str
    required: bool = False


@dataclass(frozen=True)
class Record:
    """A mapping with fixed keys. `advice` is for keys that people bring from other formats."""

    keys: dict[str, Key] = field(hash=False)
    advice: dict[str, str] = field(default_factory=dict, hash=False)


Shape = Text | Name | Word | Flag | Integer | Typed | ListOf | MapOf | OneOf | Record

NAME = Name(
    "[A-Za-z][A-Za-z0-9_]*", "starts with a letter and has only ASCII letters, digits and _"
)
DOTTED_NAME = Name(rf"{NAME.pattern}(\.{NAME.pattern})*", NAME.rule + ", with dots between parts")
SET_NAME = Name("[a-z][a-z0-9_]*", "starts with a letter and has only a-z, digits and _")

VERSION = Integer(1, limits.VERSION)

SIMPLE_TYPES = {
    kind.value: kind
    for kind in Kind
    if kind not in (Kind.STRUCT, Kind.LIST, Kind.OPTIONAL, Kind.INT_OR_LIST)
}
DTYPE_WORDS = tuple(dict.fromkeys((*DTYPE_CLASSES, *DTYPES)))
_COMMON_TYPES = ("list[int]", "list[float]", "int | None", "dtype | None", "int | list[int]")


def _one_or_more(shape: Shape) -> OneOf:
    return OneOf((shape, ListOf(shape)))


def _doc(what: str) -> Key:
    return Key(Text(), f"What {what}, in Markdown.", required=True)


def _former_names(name: Name) -> Key:
    return Key(_one_or_more(name), "Earlier names, under which saved files load and lookups work.")


DTYPE_ADVICE = {
    "int": "the class of all integers is 'integer', and that of int8 to int64 is 'signed'",
    "uint": "the class of uint8 to uint64 is 'unsigned'",
}


def _versions(what: str) -> dict[str, Key]:
    return {
        "since": Key(VERSION, f"The first version of the op set that has {what}."),
        "until": Key(VERSION, f"The first version of the op set that no longer has {what}."),
    }


_DTYPE = Text(DTYPE_WORDS)
_DTYPE_ENTRY = Record(
    {
        "dtype": Key(_one_or_more(_DTYPE), "Dtypes, classes or named lists.", required=True),
        **_versions("these dtypes"),
    }
)
_DTYPES = OneOf((_DTYPE, ListOf(OneOf((_DTYPE, _DTYPE_ENTRY)))))
_CHOICE = Record({"doc": Key(Text(), "What the choice means."), **_versions("the choice")})

FIELD = Record(
    {
        "type": Key(
            Text((*SIMPLE_TYPES, *_COMMON_TYPES)),
            f"One of {', '.join(SIMPLE_TYPES)}, a struct's name, `list[T]`, `T | None` or "
            "`int | list[int]`. Quote a type with brackets inside braces.",
            required=True,
        ),
        "doc": _doc("the field means"),
        "default": Key(Typed(), "The value when none is given. A field without one is required."),
        "min": Key(Typed(), "The least value, inclusive. On a list it bounds each element."),
        "max": Key(Typed(), "The greatest value, inclusive. On a list it bounds each element."),
        "length": Key(
            _one_or_more(Integer(0, 2**31 - 1)),
            "The length of a list, or a list of the lengths that it may have.",
        ),
        "choices": Key(
            OneOf((ListOf(Text()), MapOf("choice", Text(), OneOf((Text(), _CHOICE))))),
            "The values of an enum: a list, or a map from each value to its description.",
        ),
        "dtype": Key(_DTYPES, "The values that a field of type `dtype` may have."),
        "from_int": Key(
            Integer(1, limits.FROM_INT), "A lone integer stands for a list of this many copies."
        ),
        "zero_code": Key(
            Integer(-(2**31), -1),
            "For dims among which 0 and negative numbers are codes: the code for the size zero, "
            "which a named dim becomes when it is bound to 0.",
        ),
        "former_names": _former_names(NAME),
        **_versions("the field"),
    },
    advice={
        "optional": "give it a 'default', and the type 'T | None' if that is null",
        "required": "a field is required unless it has a 'default'",
    },
)
_FIELDS = MapOf("field", NAME, FIELD)
_NOT_FOR_TRAITS = ("former_names", "from_int", "zero_code", "since", "until")
_TRAIT = Record({name: key for name, key in FIELD.keys.items() if name not in _NOT_FOR_TRAITS})

STRUCT = Record(
    {
        "doc": _doc("the struct is for"),
        "include": Key(_one_or_more(NAME), "Groups, whose fields come before the struct's own."),
        "fields": Key(_FIELDS, "The fields, in order."),
        "check": Key(Text(), "Asserts across fields, in the rule language."),
        "former_names": _former_names(NAME),
    }
)

INPUT = Record(
    {
        "doc": _doc("the input is"),
        "dtype": Key(
            _DTYPES,
            "The element types allowed: a class such as `float`, a dtype, a named list, or a list "
            "of those.",
        ),
        "tuple": Key(Flag(("any",)), "`true` for a tuple of tensors; `any` for a tensor or tuple."),
        "function": Key(Flag(), "Whether it is a function, which may capture values."),
        "kinds": Key(
            _one_or_more(Word("kind", VALUE_KINDS)),
            "What it may be or, with `tuple`, what each field may be. The default is `[tensor]`.",
        ),
        "optional": Key(Flag(), "Whether a call may leave it out."),
        "like": Key(NAME, "The input or field whose dtype a bare number takes."),
        **_versions("the input"),
    }
)

OUTPUT = Record(
    {
        "doc": _doc("the result is"),
        "optional": Key(Flag(), "Whether the rule may leave it out."),
        "tuple": Key(Flag(), "Whether it stands for any number of results. Only the last may."),
        "aliases": Key(NAME, "The input whose elements the kernel finds in it, and changes."),
        **_versions("the result"),
    }
)

EXAMPLE = Record(
    {
        "call": Key(Text(), "A call, such as `add(float32[2, n], float32[])`.", required=True),
        "result": Key(Typed(), "The type of the result, or its values."),
        "error": Key(Text(), "Part of the message with which the call is refused."),
        "doc": Key(Text(), "What the example shows, in Markdown."),
    }
)

_CPP_RULE = Record({"cpp": Key(NAME, "The C++ function that is the rule.", required=True)})

_OP_KEYS = {
    # Not marked as required, because it may come from the family.
    "doc": replace(_doc("the op does"), required=False),
    "family": Key(NAME, "A family that supplies the keys which are not given here."),
    "attrs": Key(NAME, "The struct that holds the op's options."),
    "unused": Key(_one_or_more(NAME), "Fields of the struct that this op ignores."),
    "inputs": Key(MapOf("input", NAME, INPUT), "The inputs, in order."),
    "outputs": Key(MapOf("output", NAME, OUTPUT), "The results, in order."),
    "support_level": Key(Integer(1, 2**31 - 1), "Lower is more basic. The default is 10."),
    "traits": Key(MapOf("trait", NAME, Typed()), "Values of declared traits."),
    "effects": Key(Text(), "`true` if a call does more than give a result, or code that tells."),
    "commutative": Key(Flag(), "Whether the first two inputs may be swapped."),
    "rule": Key(
        OneOf((Text(), _CPP_RULE)),
        "Code that returns the type of the result, in a `|` block; or `{cpp: Name}`.",
    ),
    "elements": Key(Text(), "Code that returns the known elements of the result, in a `|` block."),
    "kernel": Key(NAME, "The C++ function that computes the op."),
    "body": Key(Text(), "Code that computes the op by calling other ops, in a `|` block."),
}
_EXAMPLES = Key(ListOf(EXAMPLE), "Calls that are tested, and shown in the reference.")
_OP_ADVICE = {
    **dict.fromkeys(
        ("result", "results"), "the 'rule' gives an op's results, and 'outputs' names them"
    ),
    "fields": "declare a struct under the top-level 'attrs', and give its name as 'attrs' here",
}

FORM = Record(
    {
        "until": Key(VERSION, "The first version in which this form is not in force.", True),
        **_OP_KEYS,
        "downgrade": Key(
            Text(), "A body that builds a call of today's op from the ops of this form's time."
        ),
        "examples": _EXAMPLES,
    },
    advice={**_OP_ADVICE, "since": "a form's first version is its key under 'earlier'"},
)

FAMILY = Record(
    {
        **_OP_KEYS,
        **_versions("the op"),
        "earlier": Key(
            MapOf("earlier form", VERSION, FORM),
            "What the op was before: for the first version of each form, the keys that differed.",
        ),
    }
)

OP = Record(
    {**FAMILY.keys, "examples": _EXAMPLES, "former_names": _former_names(DOTTED_NAME)},
    advice={**_OP_ADVICE, "downgrade": "'downgrade' belongs to an entry of 'earlier'"},
)

_OPERATORS = Record(
    {name: Key(DOTTED_NAME, f"The op for `{example}`.") for name, example in OPERATORS.items()}
)

REWRITE_EXAMPLE = Record(
    {
        "given": Key(
            MapOf("name", Text(), Typed()),
            "A type or a value for each name that the pattern binds.",
            required=True,
        ),
        "applies": Key(Flag(), "`false` if the rewrite must leave this example alone."),
        "doc": Key(Text(), "What the example shows, in Markdown."),
    }
)

REWRITE = Record(
    {
        "doc": _doc("the rewrite does"),
        "simplifies": Key(Flag(), "Whether `simplify` applies it."),
        "each": Key(
            MapOf("name", NAME, ListOf(DOTTED_NAME)),
            "Names that stand for ops. The rewrite holds for each place in the lists.",
        ),
        "match": Key(Text(), "The pattern: calls of ops, written as a body is.", required=True),
        "replace": Key(
            Text(), "A body over the pattern's names. `return None` declines.", required=True
        ),
        "examples": Key(ListOf(REWRITE_EXAMPLE), "Cases that are tested, and shown."),
    },
    advice={
        "pattern": "the pattern's key is 'match'",
        **dict.fromkeys(("when", "where", "condition"), "decline with 'return None' in 'replace'"),
    },
)

DOCUMENT = Record(
    {
        "name": Key(SET_NAME, "The name of the op set. One file of the set gives it."),
        "version": Key(VERSION, "The version of the op set. The default is 1."),
        "uses": Key(
            OneOf((ListOf(SET_NAME), MapOf("op set", SET_NAME, VERSION))),
            "The op sets that this one builds on: a list, or a map from each name to a version.",
        ),
        "onnx_domain": Key(Text(), "The set's domain in ONNX files. The default is its name."),
        "operators": Key(_OPERATORS, "The ops that arithmetic on expressions builds in Python."),
        "dtypes": Key(MapOf("dtype list", NAME, _DTYPES), "Lists of dtypes, for use as classes."),
        "functions": Key(Text(), "Functions that rules, checks and bodies call, in a `|` block."),
        "traits": Key(MapOf("trait", NAME, _TRAIT), "Op attributes, each declared like a field."),
        "groups": Key(MapOf("group", NAME, _FIELDS), "Fields that several structs include."),
        "attrs": Key(MapOf("struct", NAME, STRUCT), "Structs that hold the options of ops."),
        "families": Key(MapOf("family", NAME, FAMILY), "Keys that several ops share."),
        "ops": Key(MapOf("op", DOTTED_NAME, OP), "The ops, by name."),
        "rewrites": Key(MapOf("rewrite", NAME, REWRITE), "Patterns, and what replaces them."),
    }
)
