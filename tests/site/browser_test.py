"""The site in headless Chromium. Screenshots go to the test's outputs, in bazel-testlogs."""

import functools
import http.server
import os
import threading
from pathlib import Path

import pytest
from browser import start

DESKTOP, PHONE = 1400, 390


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with start(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture(scope="session")
def served(builtin_site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=builtin_site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_no_other_host(browser, root):
    requests = browser.take_requests()
    assert any(url.startswith(root) for url in requests)
    assert [url for url in requests if url.startswith("http") and not url.startswith(root)] == []


@pytest.mark.parametrize("from_disk", [False, True])
def test_search_for_an_op_and_follow_a_link(browser, served, builtin_site, from_disk):
    root = builtin_site.as_uri() if from_disk else served
    browser.open("about:blank", DESKTOP)
    browser.take_requests()
    browser.open(f"{root}/index.html", DESKTOP)
    browser.click(".md-search__input")
    browser.type(".md-search__input", "gather_nd")
    link = ".md-search-result__item:first-child > a[href*='ops/gather_nd.html']"
    browser.text(link)
    browser.evaluate(f'document.querySelector("{link}").click()')
    browser.click("article a[href$='GatherNDAttrs.html']")
    assert browser.text("article h1").startswith("GatherNDAttrs")
    assert_no_other_host(browser, root)


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize(
    "page", ["reference/index", "reference/ops/nn.conv2d", "reference/ops/gather_nd", "docs/schema"]
)
def test_a_page_fits_the_screen(browser, served, page, width):
    browser.open(f"{served}/{page}.html", width)
    if folder := os.environ.get("TEST_UNDECLARED_OUTPUTS_DIR"):
        Path(folder, f"{page.replace('/', '-')}-{width}.png").write_bytes(browser.screenshot())
    assert browser.text("article h1")
    assert browser.evaluate("document.documentElement.scrollWidth") <= width


def test_values_are_drawn_as_grids(browser, served):
    browser.open(f"{served}/reference/ops/gather_nd.html", DESKTOP)
    assert browser.text(".grids-before").split()[0] == "data"
    assert browser.text(".grids-after").split()[0] == "result"
    assert (
        browser.evaluate("getComputedStyle(document.querySelector('.grids td')).borderTopWidth")
        == "1px"
    )


def test_a_description_runs_no_script_and_asks_no_host(browser, user_site):
    browser.open("about:blank", DESKTOP)
    browser.take_requests()
    for index in range(4):
        browser.open(f"{user_site.as_uri()}/ops/awkward.op{index}.html", DESKTOP)
        assert browser.evaluate("document.title").startswith(f"awkward.op{index}")
    assert_no_other_host(browser, user_site.as_uri())
