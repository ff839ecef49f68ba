import numpy as np
import pytest

from chunkwright.ingest.pdf.graphics.geometry import around, batches, ranges


@pytest.mark.parametrize("seed", range(5))
def test_ranges_taken_in_batches_are_all_there_and_in_order(seed):
    starts, lengths = np.random.default_rng(seed).integers(0, 9, (2, 60))
    groups = batches(lengths, 30)
    assert len(groups) > 1
    assert all(lengths[some].sum() < 30 + lengths.max() for some in groups)
    found = [number for some in groups for number in ranges(starts[some], lengths[some])]
    assert found == [
        n for start, length in zip(starts, lengths, strict=True) for n in range(start, start + length)
    ]


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_box_around_points_reaches_the_outermost(count):
    points = np.random.default_rng(count).normal(size=(count, 2))
    assert around(points.tolist()) == (*points.min(axis=0), *points.max(axis=0))
