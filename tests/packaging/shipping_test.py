"""A set ships as a wheel, and all that others need of it works from the installed package."""

import importlib.util
import os
import sys
import zipfile

import pytest
from harness import Project, run

from opforge_codegen import __version__

VENDOR = """
    name: vendor
    version: 3
    uses: []
    functions: |
      def doubled(size: Dim) -> Dim:
          return 2 * size  # trade secret
    attrs:
      TileAttrs:
        doc: Options of vendor.tile.
        fields:
          extra: {type: int, default: 1, doc: How many more.}
        check: assert extra != 13, "unlucky"  # trade secret
    ops:
      vendor.tile:
        doc: Tiles a vector.
        attrs: TileAttrs
        inputs: {data: {doc: A vector.}}
        rule: |
          return Tensor([doubled(data.shape[0]) + extra], data.dtype)  # trade secret
      vendor.same:
        doc: Changes nothing.
        inputs: {data: {doc: A tensor.}}
        rule: return data
        body: |
          return data  # trade secret
"""
CUSTOMER = """
    name: customer
    uses: {vendor: 3}
    ops:
      customer.tile:
        doc: Uses a struct and a function of the vendor.
        attrs: TileAttrs
        inputs: {data: {doc: A vector.}}
        rule: return Tensor([doubled(extra)], data.dtype)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    vendor = Project(tmp_path_factory.mktemp("vendor"))
    vendor.write("vendor.yaml", VENDOR)
    vendor.build("vendor.yaml", "--wheel")
    (path,) = vendor.folder.glob("out/*.whl")
    return path


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-cache-dir"]
    run(*pip, "--target", folder, wheel, cwd=folder)
    return folder


@pytest.fixture
def customer(project, site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    return project


def metadata(path):
    with zipfile.ZipFile(path) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("/METADATA")]
        return archive.read(name).decode().splitlines()


def test_the_wheel_has_the_sets_version_and_needs_this_opforge(wheel):
    assert wheel.name == "vendor-3-py3-none-linux_x86_64.whl"
    assert f"Requires-Dist: opforge=={__version__}" in metadata(wheel)


def test_another_set_uses_it(customer):
    customer.write("customer.yaml", CUSTOMER)
    assert "cannot be a wheel's" in customer.build("customer.yaml", "--wheel-version=a/b", status=1)
    customer.build("customer.yaml", "--wheel", "--wheel-version=1.2")
    (wheel,) = customer.folder.glob("out/customer-1.2-*.whl")
    assert "Requires-Dist: vendor" in metadata(wheel)
    printed = customer.python("""
        import opforge as of, customer
        print(customer.ops.tile(of.Var("x", of.TensorType([1], "int8")), extra=4).checked_type)
    """)
    assert printed == "int8[8]"


def test_show_finds_it_by_the_name_of_an_op(customer):
    assert "Tiles a vector." in customer.opforge("show", "vendor.tile")
    assert "How many more." in customer.opforge("show", "TileAttrs", "vendor")


def test_compat_compares_it_with_new_schemas(customer):
    customer.write("new.yaml", VENDOR)
    customer.opforge("compat", "vendor", "new.yaml")
    customer.edit("new.yaml", "vendor.same:", "vendor.other:")
    assert "vendor.same" in customer.opforge("compat", "vendor", "new.yaml", status=1)


@pytest.mark.skipif(not importlib.util.find_spec("material"), reason="needs opforge[docs]")
@pytest.mark.parametrize("options", [[], ["--no-source"]])
def test_its_site_may_leave_the_source_out(customer, options):
    customer.opforge("docs", "vendor", "-o", "site", *options)
    text = b"".join(filter(None, customer.snapshot("site").values()))
    assert b"Tiles a vector." in text
    assert (b"trade secret" in text) == (b"doubled" in text) == (not options)
