"""Relay's ops on regions and boxes, against plain loops."""

import itertools
import math

import numpy as np
import pytest
from nn_calls import check, draw
from op_calls import integers, pick, run, seeded

import opforge as of


def bilinear(planes, y, x):
    height, width = planes.shape[1:]
    if not (-1 <= y <= height and -1 <= x <= width):
        return np.zeros(len(planes))
    rows = np.maximum(0, 1 - abs(np.arange(height) - np.clip(y, 0, height - 1)))
    columns = np.maximum(0, 1 - abs(np.arange(width) - np.clip(x, 0, width - 1)))
    return rows @ planes @ columns


def sample_places(start, end, bins, samples):
    width = max(end - start, 1) / bins
    count = samples if samples > 0 else math.ceil(width)
    return start + width * (np.arange(bins)[:, None] + (np.arange(count) + 0.5) / count)


@pytest.mark.parametrize("mode", ["avg", "max"])
def test_roi_align(mode):
    for rng in seeded(20):
        image, corners = draw(rng, [2, 3, 6, 7], "float64"), rng.uniform(-6, 20, 4)
        size, samples = integers(rng, 1, 3, 2), pick(rng, [-1, 0, 1, 3])
        ys = sample_places(*corners[1::2] / 2, size[0], samples)
        xs = sample_places(*corners[0::2] / 2, size[1], samples)
        combine = np.mean if mode == "avg" else np.max
        want = [
            [combine([bilinear(image[1], *at) for at in itertools.product(y, x)], 0) for x in xs]
            for y in ys
        ]
        got = run(
            "vision.roi_align",
            image.transpose(0, 2, 3, 1),
            [[1, *corners]],
            pooled_size=size,
            spatial_scale=0.5,
            sample_ratio=samples,
            mode=mode,
            layout="NHWC",
        )
        check(got[0], want, "float64")


def test_roi_pool():
    image = np.arange(20, dtype="float32").reshape(1, 1, 4, 5) - 30
    rois = np.float32([[0, 0, 0, 4, 3], [0, 3.4, 2.6, 8, 3]])
    got = run("vision.roi_pool", image, rois, pooled_size=[2, 2], spatial_scale=1.0)
    check(got[:, 0], [[[-23, -21], [-13, -11]], [[-11, 0], [-11, 0]]], "float32")


@pytest.mark.parametrize("name", ["vision.roi_align", "vision.roi_pool"])
def test_wild_regions(name):
    def pool(*row):
        return run(name, np.ones([1, 1, 2, 2]), [row], pooled_size=[1, 1], spatial_scale=1.0)

    assert 0 < pool(0.0, -1e9, -1e9, 1e9, 1e9).item() <= 1
    with pytest.raises(of.Error, match="lies in image 1"):
        pool(1.0, 0, 0, 1, 1)
    with pytest.raises(of.Error, match="out of range"):
        pool(0.0, 0, 0, np.nan, 1)


def overlap(a, b):
    shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
    return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)


def suppress(boxes, scores, classes, threshold):
    kept = []
    for i in np.argsort(-scores, kind="stable"):
        if all(classes[i] != classes[j] or overlap(boxes[i], boxes[j]) < threshold for j in kept):
            kept.append(int(i))
    return kept


def draw_boxes(rng, count):
    low = rng.uniform(0, 2, [count, 2])
    return np.float32(np.hstack([low, low + rng.uniform(1, 3, [count, 2])]))


def test_valid_boxes_are_suppressed():
    for rng in seeded(20):
        boxes, scores = draw_boxes(rng, 12), np.float32(rng.uniform(0, 1, 12))
        classes, force, limit = (
            rng.integers(-1, 2, 12),
            pick(rng, [True, False]),
            pick(rng, [3, 12]),
        )
        data = np.float32(np.column_stack([classes, scores, boxes]))[None]
        count, valid, indices = run("vision.get_valid_counts", data, 0.25)
        passed = np.flatnonzero((scores > 0.25) & (classes >= 0))
        assert indices[0].tolist() == [*passed, *[-1] * (12 - len(passed))]
        kept = passed[suppress(boxes[passed], scores[passed], classes[passed] * (not force), 0.3)][
            :limit
        ]
        inputs = valid, count, indices, limit, 0.3
        got, total = run("vision.non_max_suppression", *inputs, force_suppress=force)
        assert (got[0].tolist(), total.item()) == ([*kept, *[-1] * (12 - len(kept))], len(kept))
        rows = run(
            "vision.non_max_suppression",
            *inputs,
            force_suppress=force,
            return_indices=False,
            invalid_to_bottom=True,
        )
        np.testing.assert_array_equal(
            rows[0], np.vstack([data[0, kept], -np.ones([12 - len(kept), 6])])
        )


def test_each_class_is_suppressed():
    rng = np.random.default_rng(0)
    boxes = np.stack([draw_boxes(rng, 9) for _ in range(2)])
    scores = np.float32(rng.uniform(0, 1, [2, 3, 9]))
    want = [
        (image, label, box)
        for image, label in itertools.product(range(2), range(3))
        for box in suppress(boxes[image], scores[image, label], [0] * 9, 0.3)[:2]
        if scores[image, label, box] > 0.5
    ]
    name, inputs = "vision.all_class_non_max_suppression", (boxes, scores, 2, 0.3, 0.5)
    rows, count = run(name, *inputs)
    assert list(map(tuple, rows[: count.item()])) == want
    pairs, merits, counts = run(name, *inputs, output_format="tensorflow")
    assert [(i, *pair) for i in range(2) for pair in pairs[i, : counts[i]]] == want
    assert [score for i in range(2) for score in merits[i, : counts[i]]] == [
        scores[at] for at in want
    ]

    best = sorted((at for at in want if at[0] == 1 and at[1] > 0), key=lambda at: -scores[at])[:2]
    corners, labels, merits, counts = run(
        "vision.regular_non_max_suppression",
        boxes,
        scores.swapaxes(1, 2),
        max_detections_per_class=2,
        max_detections=2,
        num_classes=2,
        iou_threshold=0.3,
        score_threshold=0.5,
    )
    assert counts[1] == 2
    assert labels[1].tolist() == [label - 1 for _, label, _ in best]
    assert merits[1].tolist() == [scores[at] for at in best]
    np.testing.assert_array_equal(corners[1], [boxes[1, box] for *_, box in best])
