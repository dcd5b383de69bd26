"""Makes op sets whose names, types, defaults and descriptions are as awkward as they may be."""

import base64
import random
import re

import yaml

from opforge_codegen.names import cpp_name, python_name

NAMES = """
    class for lambda None True import in is new delete int float bool str tuple property template
    this union default operator not errno linux unix assert stdin EOF NULL NAN M_PI INT64_MAX EINVAL
    PRId64 L_tmpnam std absl opforge ops kernels rules groups tables shards compiled relay odd attrs
    results call self cls Tensor Dim DType Bool Expr Field Input Choice Shard Bounds Code Trait Type
    Op Call Span Value Int Float Construct BuildCall Results AttrsType AttrsNode kAttrsType kOps
    int64_t size_t Mode mode dim tensor expr d_type a A I x_ a__b offsetof major size context rule
"""
TEXTS = [
    "Plain.",
    "<script>alert(1)</script> */ /* &amp;",
    "Ends in a backslash \\",
    "A trigraph ??/",
    'Triple """ quotes \'\'\' "',
    "{{ x }} {% if %} %s {0} \\n \\u12 \\N",
    "Größe, 大きさ, حجم, 🙂, \u202e \u2028 \x85 \r \x0c \x1b end",
    "Two\n\n    paragraphs | `a|b` \\\nend",
    "long " * 60 + "x" * 150,
]
CHOICES = ["", "None", "null", "a b", "+", "<=", "中", "class", '"', "\\", "1", "no", "NCHW", "é'"]
STEMS = ["a", "A b", "x/1", "x/class", "x-1", "größe", "deep/er/a.b", "x_1", "it's"]
_VALUES = {
    "int": [0, 1, -(2**63), 2**63 - 1],
    "int32": [0, -(2**31), 2**31 - 1],
    "float": [0.0, -0.0, 1e-300, 1.7976931348623157e308, float("-inf"), float("nan"), 3.0],
    "bool": [True, False],
    "str": [*TEXTS, "", "a\0b"],
    "bytes": [b"", b'\x00"\x80\xff1', b"??/"],
    "dtype": ["bool", "uint8", "bfloat16", "float8_e4m3fn", "float8_e5m2"],
    "dim": [0, 7, "UNKNOWN"],
    "int | list[int]": [0, [], [0], [1, 2]],
    "expr": [],
    "index_map": [],
}


class _NoDefault(Exception):
    pass


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


_Dumper.add_representer(
    bytes,
    lambda dumper, data: dumper.represent_scalar(
        "tag:yaml.org,2002:binary", base64.b64encode(data).decode(), style='"'
    ),
)


def dump(document):
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=False)


class RandomSet:
    """`files` maps paths to documents. Names that would clash are left for `check` to find."""

    def __init__(self, seed, file_count, struct_count, op_count):
        self._rng = rng = random.Random(seed)
        self._names = NAMES.split()
        self.files = {f"{stem}.yaml": {} for stem in rng.sample(STEMS, file_count)}
        self._structs, self._groups = {}, {}
        for name in rng.sample(self._names, 4):
            self._groups[name] = self._add("groups", name, self._fields(rng.randint(0, 2)))
        self._traits = {}
        for name in rng.sample(self._names, 4):
            base = rng.choice(["int", "int32", "float", "bool", "str", "enum", "dtype"])
            trait = self._field(rng.choice([base, f"list[{base}]"]))
            self._traits[name] = self._add("traits", name, trait)
        for name in rng.sample(self._names, struct_count):
            if name not in (*_VALUES, "None"):
                self._struct(name)
        rng.shuffle(self._names)
        for index, name in enumerate(self._names[:op_count]):
            path = rng.sample(self._names[op_count:], rng.choice([0, 0, 1, 2]))
            self._add("ops", ".".join(["odd", *path, name]), self._op(index))

    def _add(self, section, name, definition):
        document = self._rng.choice(list(self.files.values()))
        document.setdefault(section, {})[name] = definition
        return definition

    def _struct(self, name):
        rng = self._rng
        include = rng.sample(list(self._groups), rng.randint(0, 1))
        inherited = {k: v for group in include for k, v in self._groups[group].items()}
        own = self._fields(rng.randint(0, 5))
        if rng.random() < 0.3:
            own[rng.choice([name, name.lower()])] = self._field(self._type())
        own = {k: v for k, v in own.items() if k not in inherited}
        self._add("attrs", name, {"doc": rng.choice(TEXTS), "include": include, "fields": own})
        self._structs[name] = inherited | own

    def _fields(self, count):
        return {name: self._field(self._type()) for name in self._rng.sample(self._names, count)}

    def _type(self):
        rng = self._rng
        type_ = rng.choice([*_VALUES, "enum", "enum", "enum", *list(self._structs)[-5:]])
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            is_list = type_.endswith("| None") or rng.random() < 0.6
            type_ = f"list[{type_}]" if is_list else f"{type_} | None"
        return type_

    def _field(self, type_):
        rng = self._rng
        field = {"type": type_, "doc": rng.choice(TEXTS)}
        if "enum" in type_:
            field["choices"] = {
                c: rng.choice(TEXTS) for c in rng.sample(CHOICES, rng.randint(1, 4))
            }
        if re.search(r"\bfloat\b", type_) and rng.random() < 0.3:
            return field | {"min": float("-inf"), "max": 1e300}
        if re.search(r"\bint\b", type_) and rng.random() < 0.3:
            field["min"] = -(2**63)
        try:
            return field | {"default": self._value(type_, field)} if rng.random() < 0.8 else field
        except _NoDefault:
            return field

    def _value(self, type_, field):
        rng = self._rng
        if type_.endswith(" | None"):
            return None if rng.random() < 0.3 else self._value(type_[:-7], field)
        if type_.startswith("list["):
            return [self._value(type_[5:-1], field) for _ in range(rng.randint(0, 2))]
        if type_ in self._structs:
            fields = self._structs[type_].items()
            given = [(k, f) for k, f in fields if "default" not in f or rng.random() < 0.4]
            return {name: self._value(inner["type"], inner) for name, inner in given}
        values = list(field["choices"]) if type_ == "enum" else _VALUES[type_]
        if not values or "max" in field:
            raise _NoDefault
        value = rng.choice(values)
        return _Quoted(value) if isinstance(value, str) else value

    def _op(self, index):
        rng = self._rng
        op = {"doc": rng.choice(TEXTS), "rule": 'return Tensor([], "int8")'}
        fields = {}
        if rng.random() < 0.8:
            op["attrs"] = rng.choice(list(self._structs))
            fields = self._structs[op["attrs"]]
            op["unused"] = [name for name in fields if name == "Tensor" or rng.random() < 0.15]
        names = [n for n in [*rng.sample(self._names, 3), op.get("attrs", "x")] if n not in fields]
        names = [name for name in dict.fromkeys(names) if name != "Tensor"][rng.randint(0, 3) :]
        required = rng.randint(0, 3)
        op["inputs"] = {
            name: {
                "doc": rng.choice(TEXTS),
                "tuple": rng.choice([False, False, True, "any"]),
                "optional": position >= required,
                "dtype": rng.choice([None, "bool", ["float", "uint8", "signed"]]),
            }
            for position, name in enumerate(names)
        }
        function = op.get("attrs", "Run")
        function = function if cpp_name(function) == function else "Run"
        read = [name for name in (*fields, *names) if name not in op.get("unused", ())]
        copies = (f"copy{i} = {python_name(name)}\n" for i, name in enumerate(read))
        op["rule"] = "".join(copies) + op["rule"]
        if rng.random() < 0.5:
            op["kernel"] = rng.choice([f"Kernel{index}", function])
        if rng.random() < 0.15:
            op["rule"] = {"cpp": rng.choice([f"Rule{index}", function])}
        trait = rng.choice(list(self._traits))
        if "max" not in self._traits[trait]:
            op["traits"] = {trait: self._value(self._traits[trait]["type"], self._traits[trait])}
        return op


class _Quoted(str):
    """A string that is not to be taken for null."""


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"')
)
