"""A seed that its reader refuses would leave the fuzzer at the door."""

from seeds import make_seeds

import opforge as of

READERS = {
    "text": of.parse,
    "json": of.from_json,
    "relay_json": of.relay.load_json,
    "params": of.relay.load_params,
    "onnx": of.onnx.load,
}


def test_every_seed_is_valid():
    seeds = make_seeds()
    for target, read in READERS.items():
        assert len([read(seed) for seed in seeds[target]]) >= 9
