"""The weight file beside a saved program."""

import fcntl
import json
import os
import resource
import shutil
import signal
import stat
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import refusal

import opforge as of

each_name = pytest.mark.parametrize("name", ["net.json", "net.relay"])


def model(seed=0):
    random = np.random.default_rng(seed)
    arrays = [
        random.integers(0, 2, 1025).astype(bool),
        random.random((600, 500)).astype("float32"),
        random.random(3).astype("float64"),
        random.random(129).astype("float64"),
        random.random(100).astype("complex128"),
    ]
    return of.Function([], of.Tuple([of.const(array) for array in arrays]))


def weight_files(folder):
    return sorted(folder.glob("*.safetensors"))


def is_mapped(path):
    return path.name in Path("/proc/self/maps").read_text()


@each_name
@pytest.mark.parametrize("mmap", [True, False])
def test_large_tensors_are_kept_beside_the_program(tmp_path, name, mmap):
    of.save(model(), tmp_path / name)
    [weights] = weight_files(tmp_path)
    assert sorted(os.listdir(tmp_path)) == [name, weights.name]
    assert (tmp_path / name).stat().st_size < 2000
    loaded = of.load(tmp_path / name, mmap=mmap)
    of.assert_structural_equal(loaded, model())
    assert is_mapped(weights) == mmap
    del loaded
    assert not is_mapped(weights)


def test_the_file_is_in_the_safetensors_format(tmp_path):
    of.save(model(), tmp_path / "net.json")
    data = weight_files(tmp_path)[0].read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    header = json.loads(data[8:start])
    assert list(header.pop("__metadata__")) == ["opforge.save"]
    assert header == {
        "1": {"dtype": "F32", "shape": [600, 500], "data_offsets": [0, 1200000]},
        "3": {"dtype": "U8", "shape": [100, 16], "data_offsets": [1200000, 1201600]},
        "2": {"dtype": "F64", "shape": [129], "data_offsets": [1201600, 1202632]},
        "0": {"dtype": "BOOL", "shape": [1025], "data_offsets": [1202632, 1203657]},
    }
    assert (start % 64, len(data)) == (0, start + 1203657)
    assert data[start:][:1200000] == np.from_dlpack(model().body.fields[1].data).tobytes()


@each_name
def test_weights_that_are_missing_or_damaged_are_refused(tmp_path, name):
    (other := tmp_path / "other").mkdir()
    of.save(model(), path := tmp_path / name)
    of.save(model(1), other / name)
    [weights] = weight_files(tmp_path)
    whole = weights.read_bytes()
    for contents, message in [
        (whole[:-1], "truncated"),
        (whole[:20], "truncated"),
        (b"", "truncated"),
        (whole[:-1] + b"\2", "other than 0 and 1"),
        (whole.replace(b"F32", b"I32", 1), "not stored as a float32[600, 500]"),
        (b"version https://git-lfs", "not in the safetensors format"),
        (weight_files(other)[0].read_bytes(), "belongs to another save"),
    ]:
        weights.write_bytes(contents)
        for mmap in True, False:
            assert message in refusal(of.load, path, mmap=mmap)
    weights.unlink()
    assert f"'{weights.name}': it is missing" in refusal(of.load, path)
    read = of.from_json if name.endswith("json") else of.parse
    assert "load it by its path" in refusal(read, path.read_text())
    path.write_text(path.read_text().replace(weights.name, "../" + weights.name))
    assert "in the same folder" in refusal(of.load, path)


def test_a_weight_cannot_pass_for_strings(tmp_path):
    of.save(model(), path := tmp_path / "net.json")
    path.write_text(path.read_text().replace('"complex128"', '"string"'))
    assert "strings cannot be stored as raw bytes" in refusal(of.load, path)


@pytest.mark.parametrize("name", ["net.json", "net.relay", 'a "\\\udcff.json', "é" * 120 + ".json"])
def test_a_save_removes_only_the_weights_that_it_makes_stale(tmp_path, name):
    path = tmp_path / name
    of.save(model(), tmp_path / "other.json")
    (tmp_path / "net.json.0123456789abcdef.safetensors").write_text("someone else's")
    others = set(tmp_path.iterdir())
    of.save(model(), path)
    mapped = of.load(path)
    of.save(mapped, path)
    assert len(set(tmp_path.iterdir()) - others) == 2
    of.assert_structural_equal(of.load(path), model())
    of.save(of.const(1), path)
    assert set(tmp_path.iterdir()) == others | {path}
    of.assert_structural_equal(mapped, model())


@pytest.mark.parametrize("keep", [shutil.copy, os.link, os.rename])
def test_a_backup_keeps_its_weights(tmp_path, keep):
    of.save(model(), path := tmp_path / "net.json")
    keep(path, tmp_path / "backup")
    of.save(model(1), path)
    of.assert_structural_equal(of.load(tmp_path / "backup"), model())
    of.assert_structural_equal(of.load(path), model(1))


def test_a_save_that_fails_leaves_the_old_program_and_its_weights(tmp_path):
    of.save(model(), path := tmp_path / "net.json")
    before = set(tmp_path.iterdir())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            of.save(model(1), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert set(tmp_path.iterdir()) == before
    of.assert_structural_equal(of.load(path), model())


def test_what_a_dead_writer_left_is_removed(tmp_path):
    dead, alive = (tmp_path / f".opforge-{digit * 16}.part" for digit in "01")
    dead.write_text("half")
    with alive.open("w", buffering=1) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write("half\n")
        of.save(model(), tmp_path / "net.json")
    assert (dead.exists(), alive.exists()) == (False, True)


def test_loads_among_saves_get_one_whole_save(tmp_path):
    models = [model(0), model(1)]
    of.save(models[0], path := tmp_path / "net.json")

    def save_and_load(turn):
        of.save(models[turn % 2], path)
        return of.structural_hash(of.load(path))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, range(24))) <= set(map(of.structural_hash, models))
    assert len(os.listdir(tmp_path)) == 2


def test_weights_follow_a_link_and_are_as_private_as_the_program(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/net.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to("real/net.json")
    of.save(model(), link)
    [weights] = weight_files(tmp_path / "real")
    assert stat.S_IMODE(weights.stat().st_mode) == 0o600
    of.assert_structural_equal(of.load(link), model())
    weights.rename(tmp_path / weights.name)
    of.assert_structural_equal(of.load(link), model())


def test_a_stream_gets_its_weights_inline(tmp_path):
    with (tmp_path / "out").open("w") as file:
        of.save(model(), f"/dev/fd/{file.fileno()}")
    assert os.listdir(tmp_path) == ["out"]
    of.assert_structural_equal(of.load(tmp_path / "out"), model())
