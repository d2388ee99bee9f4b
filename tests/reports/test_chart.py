from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from grader import Chart

TEXT = "{http://www.w3.org/2000/svg}text"


def words_of(chart):
    return [node.text for node in fromstring(chart.svg()).iter(TEXT)]


@pytest.mark.parametrize(
    ("heights", "warns"),
    [([0.2, 0.8], False), ([-5, 5], False), ([3, 4], True), ([np.nan, np.inf], True)],
)
def test_a_series_that_cannot_be_seen_is_mentioned(heights, warns):
    chart = Chart((0, 1), (0, 1))
    chart.line([0, 1], heights)
    assert ("Some values are off the scale." in words_of(chart)) == warns


def test_a_long_legend_wraps_and_stays_text():
    chart = Chart((0, 1), (0, 1))
    labels = [f"<b>series & {number}" for number in range(6)]
    for series, label in enumerate(labels):
        chart.points([0.5], [0.5], series, label)
    keys = [node for node in fromstring(chart.svg()).iter(TEXT) if node.text in labels]
    assert len(keys) == 6
    assert max(float(key.get("x")) for key in keys) + 6 * len(labels[0]) < 360


@pytest.mark.parametrize("ylim", [(0, 2), (2, 0)])
def test_the_first_row_of_a_matrix_is_at_the_bottom(ylim):
    chart = Chart((0, 1), ylim)
    chart.shade([[7], [9]], highest=9)
    depths = {node.text: float(node.get("y")) for node in fromstring(chart.svg()).iter(TEXT)}
    assert depths["7"] > depths["9"]
