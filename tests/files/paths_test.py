"""Saving to paths and loading from them."""

import os
import resource
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import function_of, refusal

import opforge as of
from opforge import ops

SMALL = function_of(ops.exp)
LARGE = of.Function([], of.const(np.zeros(100_000, "float32")))


def whole_text(value):
    return of.to_text(value, defaults=True)


@pytest.mark.parametrize(
    ("name", "write"), [("a.json", of.to_json), ("A.JSON", of.to_json), ("é b.relay", whole_text)]
)
def test_the_name_chooses_what_is_written_and_the_contents_what_is_read(tmp_path, name, write):
    of.save(SMALL, tmp_path / name)
    assert os.listdir(tmp_path) == [name]
    assert (tmp_path / name).read_text() == write(SMALL)
    renamed = (tmp_path / name).rename(tmp_path / "other")
    of.assert_structural_equal(of.load(str(renamed)), SMALL)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.json"
    of.save(SMALL, path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            of.save(LARGE, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert os.listdir(tmp_path) == ["a.json"]
    assert path.read_text() == of.to_json(SMALL)


def test_a_reader_never_sees_half_of_a_write(tmp_path):
    path = tmp_path / "a.json"
    of.save(SMALL, path)

    def save_and_read(turn):
        of.save([SMALL, LARGE][turn % 2], path)
        return path.read_text()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_read, range(24))) <= {of.to_json(SMALL), of.to_json(LARGE)}


def test_permissions_and_links_are_kept(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    link.symlink_to("real.json")
    of.save(LARGE, link)
    real.chmod(0o640)
    of.save(SMALL, link)
    assert link.is_symlink()
    assert real.read_text() == of.to_json(SMALL)
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(tmp_path):
    (path := tmp_path / "a.json").touch()
    os.chown(path, 1234, 4321)
    of.save(SMALL, path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_file_that_would_change_hands_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text("old")
    (tmp_path / "a.json").chmod(0o666)
    tmp_path.chmod(0o777)
    os.seteuid(1234)
    try:
        assert "belongs to another user" in refusal(of.save, SMALL, "a.json")
    finally:
        os.seteuid(0)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd"])
def test_an_open_descriptor_is_written_to_where_it_stands(tmp_path, folder):
    with (tmp_path / "log").open("w", buffering=1) as log:
        log.write("before\n")
        (tmp_path / "link").symlink_to(f"{folder}/{log.fileno()}")
        of.save(SMALL, tmp_path / "link")
        log.write("after\n")
    assert (tmp_path / "log").read_text() == f"before\n{whole_text(SMALL)}after\n"


def test_saved_text_spells_out_every_field(tmp_path):
    of.save(function_of(ops.nn.softmax), tmp_path / "a.relay")
    assert "nn.softmax(%x0, axis=-1)" in (tmp_path / "a.relay").read_text()


def test_a_format_can_be_named(tmp_path):
    of.save(SMALL, tmp_path / "a.txt", format="json")
    assert (tmp_path / "a.txt").read_text() == of.to_json(SMALL)
    assert "this is JSON" in refusal(of.load, tmp_path / "a.txt", format="text")
    assert "did you mean 'json'" in refusal(of.load, tmp_path / "a.txt", format="jsno")
    assert "no option 'entry'" in refusal(of.load, tmp_path / "a.txt", options={"entry": "f"})
    assert "cannot write Relay's JSON" in refusal(
        of.save, SMALL, tmp_path / "b", format="relay_json"
    )
    assert os.listdir(tmp_path) == ["a.txt"]


def test_a_pipe_is_written_to_and_read_from(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        loaded = pool.submit(of.load, pipe)
        of.save(LARGE, pipe)
        of.assert_structural_equal(loaded.result(), LARGE)


def test_errors_name_the_path(tmp_path):
    missing = tmp_path / "no" / "a.json"
    for attempt in (lambda: of.load(missing)), (lambda: of.save(SMALL, missing)):
        with pytest.raises(FileNotFoundError) as raised:
            attempt()
        assert isinstance(raised.value, of.Error)
        assert raised.value.filename == str(missing)
    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in refusal(of.save, SMALL, tmp_path / "loop")
    assert "Is a directory" in refusal(of.save, SMALL, tmp_path)
    assert "Is a directory" in refusal(of.load, tmp_path)
    assert "NUL" in refusal(of.save, SMALL, f"{tmp_path}/a\0b")
    assert "must be a path" in refusal(of.load, 0)
    (tmp_path / "cut.json").write_text(of.to_json(SMALL)[:-9])
    assert refusal(of.load, tmp_path / "cut.json").startswith(f"{tmp_path}/cut.json: invalid JSON")
