import json
from pathlib import Path

import pytest

from opforge_codegen import cli

AWKWARD_TEXTS = [
    "<script>document.title = 'ran'</script> and <img src=x onerror=alert(1)>",
    "`<b>code</b>`, ``a ` <i>b</i>``, \\`<u>not code</u>`, a | b, */ and {{ x }} \\",
    "[link](javascript:alert(1)) ![far](https://example.com/a.png) ![near](//example.com/b.png)",
    'Größe 大きさ """\n\n```text title="<script>alert(2)</script>"\n<script>never closed',
]


@pytest.fixture(scope="session")
def builtin_site():
    return Path("site").resolve()


@pytest.fixture(scope="session")
def user_site(tmp_path_factory):
    """The site of a set in which `awkward.opN` has AWKWARD_TEXTS[N] as every description."""
    schema = {"name": "awkward", "attrs": {}, "ops": {}}
    for index, text in enumerate(AWKWARD_TEXTS):
        fields = {
            "mode": {"type": "enum", "choices": {"<a|b>": text}, "doc": text},
            "inner": {"type": "GatherNDAttrs | None", "default": None, "doc": text},
        }
        schema["attrs"][f"Attrs{index}"] = {"doc": text, "fields": fields}
        schema["ops"][f"awkward.op{index}"] = {
            "doc": text,
            "attrs": f"Attrs{index}",
            "inputs": {"x": {"doc": text}},
            "rule": "return Tensor(x.shape, x.dtype)",
            "examples": [{"call": f"op{index}([1], mode='<a|b>')", "result": [1], "doc": text}],
        }
    folder = tmp_path_factory.mktemp("user")
    (folder / "ops.yaml").write_text(json.dumps(schema))
    (folder / "site").mkdir()
    (folder / "site/CNAME").write_text("Not the site's to remove.")
    assert cli.main(["docs", str(folder / "ops.yaml"), "-o", str(folder / "site")]) == 0
    return folder / "site"
