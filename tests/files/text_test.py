"""The text format: what is printed, what is accepted, and how errors read."""

import gzip
import threading

import numpy as np
import pytest
from support import VECTOR, assert_round_trips, function_of, refusal

import opforge as of
from opforge import attrs, ops

HEADER = '#[version = "0.0.5"]\n'


def on_a_small_stack(function, *args):
    results = []
    usual = threading.stack_size(512 * 1024)
    thread = threading.Thread(target=lambda: results.append(function(*args)))
    thread.start()
    threading.stack_size(usual)
    thread.join()
    return results[0]


def test_a_function_prints_as_relay_would_print_it():
    function = function_of(lambda x: ops.sum(ops.clip(ops.add(x, of.const(0.5)), 0, 6), axis=[0]))
    assert str(function) == of.to_text(function)
    assert str(function) == HEADER + (
        "fn (%x0: Tensor[(2), float32]) {\n"
        "  %0 = add(%x0, 0.5f) /* ty=Tensor[(2), float32] */;\n"
        "  %1 = clip(%0, a_min=0f, a_max=6f) /* ty=Tensor[(2), float32] */;\n"
        "  sum(%1, axis=[0]) /* ty=float32 */\n"
        "}\n"
    )


def test_a_module_prints_as_it_was_written():
    text = HEADER + (
        "// begin module\n"
        'attributes {target="npu"}\n\n'
        "def @main(%x: Tensor[(n // 2, ?), int8], %c: bool, Inline=1) {\n"
        '  let %"x"#2 = @twice(%x);\n'
        "  if (%c) {\n"
        '    %"x"#2.0\n'
        "  } else {\n"
        "    %x\n"
        "  }\n"
        "}\n\n"
        "def @twice[T](%x: T) -> (T, T) {\n"
        "  (%x, %x)\n"
        "}\n"
        "// end module\n"
    )
    assert of.to_text(of.parse(text), types=False) == text


def test_attrs_print_with_their_type_key():
    assert of.to_text(attrs.TakeAttrs(axis=1)) == HEADER + "relay.attrs.TakeAttrs(axis=1)\n"


def test_text_without_metadata_is_checked_but_does_not_run():
    function = function_of(lambda x: ops.add(x, of.const([[1.0], [2.0], [3.0]])))
    text = of.to_text(function, metadata=False)
    assert "add(%x0, meta[Constant][0] /* ty=Tensor[(3, 1), float32] */)" in text
    bare = of.parse(text)
    assert bare.checked_type == function.checked_type
    assert_round_trips(bare)
    for program in bare, of.fold_constants(bare):
        assert "constant_without_metadata" in refusal(of.evaluate, program, [1.0, 2.0])
    assert "no #[metadata] section" in refusal(
        of.parse, of.to_text(function, types=False, metadata=False)
    )


def test_a_module_from_tvm_without_metadata_is_checked():
    module = of.parse("""def @main(%x: Tensor[(1, 4), float32]) {
      %0 = nn.dense(%x, meta[relay.Constant][0] /* ty=Tensor[(3, 4), float32] span=a:0:0 */);
      (%0, meta[relay.Constant][0], meta[relay.Constant][1] /* ty=Tensor[(3, 4), float32] */)
    }""")
    product, first, second = of.infer_type(module)["main"].body.fields
    assert product.checked_type == of.TensorType([1, 3], "float32")
    assert first is product.args[1]
    assert not of.structural_equal(first, second)


def test_a_huge_type_is_cut_short_in_comments():
    def build(x):
        for _ in range(20):
            x = of.Tuple([x, x])
        return x

    assert len(of.to_text(function_of(build))) < 30_000


@pytest.mark.parametrize(
    ("literal", "dtype", "value"),
    [
        ("-3", "int32", -3),
        ("2147483648", "int64", 2**31),
        ("-128i8", "int8", -128),
        ("7i16", "int16", 7),
        ("-9223372036854775808i64", "int64", -(2**63)),
        ("255u8", "uint8", 255),
        ("18446744073709551615u64", "uint64", 2**64 - 1),
        ("0.1", "float32", 0.1),
        ("-2.5e+20f", "float32", -2.5e20),
        ("0.1f16", "float16", 0.1),
        ("65519f16", "float16", 65504),
        ("1e-7f16", "float16", 1e-7),
        ("0.1f64", "float64", 0.1),
        ("-inff", "float32", -np.inf),
        ("True", "bool", True),
    ],
)
def test_literals(literal, dtype, value):
    np.testing.assert_array_equal(
        np.from_dlpack(of.parse(literal).data), np.array(value, dtype), strict=True
    )


@pytest.mark.parametrize(
    "text",
    [
        "fn(%x:Tensor[(2),float32]){exp(%x)}",
        "fn ( %x : Tensor [ ( 2i64 /* two */ , ) , float32 ] , ) { exp ( %x , ) }",
        "\ufeff"
        + HEADER.replace("\n", " \r\n")
        + "fn (%x: Tensor[(2), float32]) {\r\nexp(%x) \r\n}",
        "// a\nfn (%x: Tensor[(2), float32]) /* b /* c */ */ { { (exp(%x/* d */)) } } // e",
        "// old line ends\rfn (%x: Tensor[(2), float32]) {\rexp(%x)\r}",
        "fn (%my input 1: Tensor[(2), float32]) { exp(%my input 1) }",
        "fn (%in:0/a;b: Tensor[(2), float32]) { %7 = %in:0/a;b; exp(%7) }",
    ],
)
def test_text_parses_as_people_write_it(text):
    of.assert_structural_equal(of.parse(text), function_of(ops.exp))


def test_an_inner_name_hides_an_outer_one_only_in_its_scope():
    function = of.parse("fn (%x: int8) { ((let %x = (%x,); %x), %x) }")
    inner, outer = function.body.fields
    assert inner.value.fields[0] is outer is function.params[0]
    assert inner.body is inner.var is not outer


def test_the_longest_name_in_scope_wins():
    function = of.parse("fn (%t: (int8, int8), %t.0: bool) { (%t.0, %t.1) }")
    assert function.body.fields[0] is function.params[1]
    assert function.body.fields[1].index == 1


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("exp(%y)", 5, "no variable 'y' is in scope"),
        ("((let %y = 1; %y), %y)", 20, "no variable 'y' is in scope"),
        ("exp(%3)", 5, "%3 has not been defined"),
        ("expp(1f)", 1, "did you mean 'exp'"),
        ("exp(1f 2f)", 8, "expected ',' or ')', found '2f'"),
        ("(exp, 1)", 5, "expected '(' after the name of an op"),
        ("exp(1f", 7, "but the text ends here"),
        ("exp(1f) 2", 9, "expected the end of the text"),
        ("exp(1f, axis=0)", 9, "exp takes no attrs"),
        ("sum(1f, axes=[0])", 9, "did you mean 'axis'"),
        ("sum(1f, axis=[], axis=[])", 18, "given twice"),
        ("sum(1f, keepdims=2)", 18, "keepdims must be"),
        ('sum(1f, attrs_type_key="relay.attrs.ClipAttrs")', 24, "takes ReduceAttrs"),
        ("add(1f, 1i16)", 1, "add"),
        ("(1,).1", 5, "1"),
        ("128i8", 1, "int8 cannot hold '128'"),
        ("-1u8", 1, "uint8 cannot hold"),
        ("1e39f", 1, "float32 cannot hold"),
        ("65520f16", 1, "float16 cannot hold"),
        ("fn (%x: flaot32) { %x }", 9, "flaot32"),
        ("fn (%x: float32[2]) { %x }", 9, "is written Tensor[(2, 3), float32]"),
        ("fn (%x: Tensor[(-1), int8]) { %x }", 9, "-1"),
        ("fn (%x: Tensor[(n +), int8]) { %x }", 17, "n +"),
        ("fn (%x: int8) -> bool { %x }", 1, "declared as bool[]"),
        ("fn (again %x) { %x }", 11, "has not been declared"),
        ('fn (k="a\\q") { 1 }', 9, "unknown escape"),
        ('fn (k="a) { 1 }', 7, "this string is not closed"),
        ("fn (k=1, k=2) { 1 }", 10, "given twice"),
        ("1 /* a", 3, "this comment is not closed"),
        ("def @f = { 1 }", 1, "must be a function"),
        ("def @f() { 1 } def @f() { 2 }", 21, "defined twice"),
        ('#[version = "0.1.0"] 1', 13, "format version '0.1.0'"),
        ("v0.0.4 1", 1, "format version '0.0.4'"),
        ("1 #{nmae=1}", 3, "a label may have a name"),
        ("match (1) { _ => 1, }", 1, "'match': opforge has no match"),
        ("ref(1)", 1, "'ref': opforge has no references"),
        ("type Pair { Make(int8, int8), }", 1, "'type Pair': opforge has no data types"),
        ("fn (%x: List[int8]) { %x }", 9, "'type List': opforge has no data types"),
        ("fn (%x {virtual_device=meta[VirtualDevice][0]}) { %x }", 8, "no virtual devices"),
        ("fn (virtual_device=VirtualDevice(device_type=1)) { 1 }", 20, "no virtual devices"),
        ('@f(1, attrs_type_key="DictAttrs")', 7, "attrs on a call of a function"),
    ],
)
def test_an_error_gives_the_line_the_column_and_a_caret(text, column, message):
    *first, line, caret = refusal(of.parse, "\n" + text, "a.relay").splitlines()
    assert first[0].startswith(f"a.relay:2:{column}: ")
    assert message in "\n".join(first)
    assert (line, caret) == (text, " " * (column - 1) + "^")


def test_an_error_of_inference_points_at_the_text():
    module = of.parse("def @f(%x: int8) { %x }\ndef @main() {\n  add(@f(1i8), 1f)\n}", "a.relay")
    message = refusal(of.infer_type, module)
    assert "a.relay:3:3: " in message
    assert message.endswith("\n  add(@f(1i8), 1f)\n  ^")


def test_every_truncation_is_refused():
    weight = function_of(lambda x: ops.add(x, of.const([1.0, 2.0])))
    for value in weight, of.Module({"a": function_of(ops.exp), "b": function_of(ops.log)}):
        text = of.to_text(value).rstrip()
        for end in range(len(text)):
            refusal(of.parse, text[:end])


@pytest.mark.parametrize(
    "make",
    [
        lambda n: "(" * n + "1" + ")" * n,
        lambda n: "exp(" * n + "1f" + ")" * n,
        lambda n: "if (True) { 1 } else " * n + "{ 2 }",
        lambda n: "let %x = " * n + "1" + "; %x" * n,
        lambda n: "fn (k=1) { let %f = " * n + "1" + "; 1 }" * n,
    ],
)
def test_nesting_has_a_limit(make):
    assert isinstance(on_a_small_stack(of.parse, make(990)), of.Expr)
    assert "nests more than 1000 deep" in on_a_small_stack(refusal, of.parse, make(100_000))


@pytest.mark.parametrize(
    ("start", "level"),
    [
        ("fn (k=", "["),
        ("fn (k=", "{k="),
        ("fn (k=", "DictAttrs(dict="),
        ("type = ", "("),
        ("type = ", "Optional["),
        ("type = ", "fn ("),
    ],
)
def test_nesting_of_values_and_types_has_a_limit(start, level):
    text = "(" * 990 * start.startswith("fn") + start + level * 10**5
    limit = 64 if "Attrs" in level else 256
    assert f"nests more than {limit} deep" in on_a_small_stack(refusal, of.parse, text)


def test_the_deepest_type_and_metadata_are_read_on_a_small_stack():
    dim = "max(n, " * 99 + "m" + ")" * 99
    assert on_a_small_stack(of.parse, f"type = Tensor[({dim}), int8]").ndim == 1
    text = "type = " + "(" * 255 + "Tensor[(n), int8]" + ",)" * 255
    assert isinstance(on_a_small_stack(of.parse, text), of.TupleType)
    text = "1\n#[metadata]\n" + '{"a":' * 1001 + "1" + "}" * 1001
    assert "nests more than 1000 deep" in on_a_small_stack(refusal, of.parse, text)


def test_rank_has_a_limit():
    assert of.parse("type = Tensor[(" + "1," * 64 + "), int8]").ndim == 64
    assert "at most 64 dimensions" in refusal(of.parse, "type = Tensor[(" + "1," * 65 + "), int8]")


def test_other_contents_are_named():
    text = of.to_text(VECTOR)
    assert "compressed with gzip" in refusal(of.parse, gzip.compress(text.encode()))
    assert "UTF-16" in refusal(of.parse, text.encode("utf-16"))
    assert "this is JSON" in refusal(of.parse, "// A comment.\n" + of.to_json(VECTOR))
    assert "the text ends here" in refusal(of.parse, "")
