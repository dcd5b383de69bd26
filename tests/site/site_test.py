"""The files of the site: complete, linked soundly, and free of what descriptions smuggle in."""

import functools
import json
import os
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from opforge_codegen import cli
from opforge_codegen.checked import load_installed


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.resources = set(), [], []
        self.article_tags, self.article_text, self._in_article = set(), "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        if target := attributes.get("href") or attributes.get("src"):
            (self.links if tag == "a" else self.resources).append(target)
        self._in_article |= tag == "article"
        if self._in_article:
            self.article_tags.add(tag)

    def handle_endtag(self, tag):
        self._in_article &= tag != "article"

    def handle_data(self, data):
        if self._in_article:
            self.article_text += data


read_page = functools.cache(Page)


@pytest.fixture(params=["builtin_site", "user_site"])
def pages(request):
    found = {
        path: read_page(path) for path in request.getfixturevalue(request.param).rglob("*.html")
    }
    assert len(found) > 10
    return found


def test_no_link_is_broken(pages):
    broken = set()
    for path, page in pages.items():
        for link in {*page.links, *page.resources}:
            url = urlsplit(link)
            if url.scheme in ("http", "https", "mailto"):
                continue
            target = Path(os.path.normpath(path.parent / unquote(url.path))) if url.path else path
            if not target.is_file() or (url.fragment and url.fragment not in pages[target].ids):
                broken.add(f"{path.name}: {link}")
    assert not broken


def test_nothing_is_loaded_from_another_host(pages):
    resources = {urlsplit(resource) for page in pages.values() for resource in page.resources}
    assert [url for url in resources if url.scheme or url.netloc] == []


def test_every_op_and_struct_has_a_page_that_the_indexes_link(builtin_site):
    op_set, root = load_installed("relay"), builtin_site / "reference"
    ops = {f"ops/{name}.html" for name in op_set.ops}
    structs = {f"attrs/{name}.html" for name in op_set.structs}
    assert all((root / page).is_file() for page in ops | structs)
    assert ops <= set(read_page(root / "index.html").links)
    assert ops <= set(read_page(root / "support-levels.html").links)
    assert structs <= set(read_page(root / "structs.html").links)


def test_the_manual_is_part_of_the_built_in_site(builtin_site):
    assert "docs/schema.html" in read_page(builtin_site / "index.html").links


def test_the_page_of_an_op(builtin_site):
    page = read_page(builtin_site / "reference/ops/gather_nd.html")
    for text in (
        "ops.gather_nd(data, indices, batch_dims=0",
        "relay::ops::GatherNd(const Expr& data",
        "Runs: yes",
        "int | None",
        "At least 0.",
        ">>> gather_nd(",
        "return Tensor(",
    ):
        assert text in page.article_text
    assert "../attrs/GatherNDAttrs.html" in page.links
    assert (
        "../ops/gather_nd.html"
        in read_page(builtin_site / "reference/attrs/GatherNDAttrs.html").links
    )


def test_descriptions_stay_text(user_site):
    for path in user_site.rglob("*.html"):
        page = read_page(path)
        assert not page.article_tags & {"script", "img", "b", "i", "u"}, path
        assert not [link for link in page.links if link.startswith("javascript")], path
    texts = [read_page(user_site / f"ops/awkward.op{i}.html").article_text for i in range(4)]
    assert "<script>document.title = 'ran'</script>" in texts[0]
    assert "<b>code</b>" in texts[1]
    assert "a | b, */ and {{ x }} \\" in texts[1]
    assert 'Größe 大きさ """' in texts[3]
    assert all("rule" in read_page(user_site / f"ops/awkward.op{i}.html").ids for i in range(4))


def test_a_user_site_documents_the_built_in_structs_that_it_uses(user_site):
    assert "batch_dims" in read_page(user_site / "attrs/relay.GatherNDAttrs.html").article_text


def test_a_user_manual_keeps_its_attachments_and_drops_links_to_sources(tmp_path):
    (tmp_path / "manual").mkdir()
    (tmp_path / "manual/notes.txt").write_text("Notes.")
    (tmp_path / "manual/README.md").write_text("# Mine\n\n[notes](notes.txt), [code](../k.cc)\n")
    (tmp_path / "s.yaml").write_text("name: s")
    folders = ["--manual", str(tmp_path / "manual"), "-o", str(tmp_path / "site")]
    assert cli.main(["docs", str(tmp_path / "s.yaml"), *folders]) == 0
    home = read_page(tmp_path / "site/index.html")
    assert "notes, code" in home.article_text
    assert {"notes.txt", "reference/index.html"} <= set(home.links)
    assert "../k.cc" not in home.links


def test_other_files_in_the_folder_stay(user_site):
    assert (user_site / "CNAME").is_file()


def site_of(folder, ops, *options):
    folder.mkdir(exist_ok=True)
    (folder / "s.yaml").write_text(json.dumps({"name": "s", "ops": ops}))
    assert cli.main(["docs", str(folder / "s.yaml"), "-o", str(folder / "site"), *options]) == 0
    return folder / "site"


def op(doc="An op.", rule="return x"):
    return {"doc": doc, "inputs": {"x": {"doc": doc}}, "rule": rule}


def test_a_page_does_not_grow_with_the_set(tmp_path):
    sites = [site_of(tmp_path / str(n), {f"op{i}": op() for i in range(n)}) for n in (2, 40)]
    small, large = ((site / "ops/op1.html").stat().st_size for site in sites)
    assert small == large


def test_formulas_become_mathml_and_prices_stay_text(tmp_path):
    doc = r"$\frac{|x|}{2} <y$ costs $5 or $6, $\href{javascript:f()}{z}\text{<b>}$ `$k$` $\frac{$"
    site = site_of(tmp_path, {"f": op(doc)})
    page = read_page(site / "ops/f.html")
    assert {"math", "mfrac"} <= page.article_tags
    assert "b" not in page.article_tags
    assert " ".join(page.article_text.split()).count("|x|2<y costs $5 or $6, z<b> $k$ \\frac{") == 2
    assert "javascript:" not in (site / "ops/f.html").read_text()


def test_a_site_without_source_keeps_only_the_messages_of_rules(tmp_path):
    rule = 'secret = x.ndim\nassert secret == 1, "x must be a vector"\nreturn x'
    site = site_of(tmp_path, {"f": op(rule=rule)}, "--no-source")
    assert "x must be a vector" in read_page(site / "ops/f.html").article_text
    pages = [*site.rglob("*.html"), *site.glob("search/*")]
    assert not [page for page in pages if "secret" in page.read_text()]
