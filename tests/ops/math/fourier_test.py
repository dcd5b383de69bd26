"""The Fourier transforms, beside NumPy."""

import numpy as np
import pytest
from math_calls import FLOATS, small_values
from op_calls import pick, run, seeded

from opforge import ops


def assert_spectrum(got, want, dtype):
    assert got.dtype == dtype and got.shape == want.shape
    tolerance = max(np.finfo(dtype).eps, 1e-12) * np.abs(want).max(initial=1)
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance)


@pytest.mark.parametrize("length", [1, 2, 3, 4, 7, 12, 31, 37, 74, 100, 1024, 100_003])
@pytest.mark.parametrize("inverse", [False, True])
def test_dft(length, inverse):
    for dtype in FLOATS if length < 2000 else ["float64"]:
        re, im = np.random.default_rng(length).normal(size=(2, 3, length)).astype(dtype)
        want = (np.fft.ifft if inverse else np.fft.fft)(np.float64(re) + 1j * np.float64(im))
        got = run(ops.dft, re, im, inverse=inverse)
        assert_spectrum(np.stack(got), np.stack([want.real, want.imag]), dtype)


@pytest.mark.parametrize("shape", [(0, 4), (4, 0)])
def test_dft_of_nothing(shape):
    assert [part.shape for part in run(ops.dft, np.zeros(shape), np.zeros(shape))] == [shape] * 2


def reference_stft(data, window, n_fft, hop_length, normalized, onesided):
    left = (n_fft - len(window)) // 2
    weights = np.pad(np.float64(window), (left, n_fft - len(window) - left))
    frames = np.lib.stride_tricks.sliding_window_view(data, n_fft, -1)[..., ::hop_length, :]
    transform = np.fft.rfft if onesided else np.fft.fft
    spectrum = transform(frames * weights, norm="ortho" if normalized else None).swapaxes(-1, -2)
    return np.stack([spectrum.real, spectrum.imag], -1)


def test_stft():
    for rng in seeded(100):
        n_fft, dtype = pick(rng, [1, 2, 3, 4, 6, 8, 37, 64]), pick(rng, FLOATS)
        batch = pick(rng, [(), (0,), (3,)])
        data = rng.normal(size=(*batch, n_fft + rng.integers(90))).astype(dtype)
        window = small_values(rng, rng.integers(1, n_fft + 1), pick(rng, ["int32", "float32"]))
        attrs = {
            "n_fft": n_fft,
            "hop_length": pick(rng, [1, 2, 5, 1000]),
            "normalized": rng.random() < 0.5,
            "onesided": rng.random() < 0.5,
        }
        got = run(ops.stft, data, window, win_length=len(window), **attrs)
        assert_spectrum(got, reference_stft(data, window, **attrs), dtype)


def test_stft_derives_its_lengths_from_the_window():
    data, window = np.sin(np.arange(50.0)), np.hanning(12)
    want = reference_stft(data, window, 12, 3, normalized=False, onesided=True)
    assert_spectrum(run(ops.stft, data, window), want, "float64")
