"""Tables, sparse matrices, dates and decimals cross the pipe as they are."""

import contextlib
import copy
import random
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from grader import expect
from grader.checks.failure import Mismatch
from grader.sandbox.protocol.values import Packer, Unpacker, WireError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
COLUMNS = [
    lambda n: np.array(n, "i2"),
    lambda n: np.where(np.equal(n, 0), np.nan, n),
    lambda n: pd.Series([f"s{i}" if i else None for i in n]).array,
    lambda n: pd.array([f"s{i}" if i else None for i in n], "string"),
    lambda n: pd.Series([["x", 1, (1, 2), None][i] for i in n], dtype=object),
    lambda n: pd.Series([f"s{i}" for i in n], dtype=object),
    lambda n: pd.array([i or None for i in n], "UInt8"),
    lambda n: pd.array([i / 2 or None for i in n], "Float64"),
    lambda n: pd.array([[None, True, False, True][i] for i in n], "boolean"),
    lambda n: pd.Categorical.from_codes(np.array(n, int) - 1, ["z", "b", "a"], ordered=True),
    lambda n: pd.cut(np.array([*n, 1.0]), [0, 1, 2.5])[:-1],
    lambda n: pd.to_datetime([i * 10**7 or None for i in n], unit="s"),
    lambda n: pd.to_datetime(n, unit="D", utc=True).tz_convert(ZoneInfo("Europe/Berlin")),
    lambda n: pd.to_timedelta(n, unit="h"),
    lambda n: pd.PeriodIndex([f"202{i}-03" if i else None for i in n], freq="Q"),
    lambda n: pd.IntervalIndex.from_arrays(np.array(n, int), np.array(n, int) + 1, "left"),
    lambda n: pd.date_range("2020-01-31", periods=len(n), freq="ME", tz="UTC"),
    lambda n: pd.RangeIndex(9, 9 - 2 * len(n), -2),
]
names = st.sampled_from([None, "a", 3])


@st.composite
def frames(draw):
    def column(size):
        numbers = draw(st.lists(st.integers(0, 3), min_size=size, max_size=size))
        return draw(st.sampled_from(COLUMNS))(numbers)

    def index(size):
        if draw(st.booleans()):
            return pd.Index(column(size), name=draw(names), tupleize_cols=False)
        levels = [pd.Categorical(["b", "a"] * size)[:size], np.arange(size) // 2]
        return pd.MultiIndex.from_arrays(levels, names=["k", draw(names)])

    rows, width = draw(st.integers(0, 4)), draw(st.integers(0, 3))
    frame = pd.DataFrame({n: pd.Series(column(rows)) for n in range(width)}, index=range(rows))
    return frame.set_axis(index(rows)).set_axis(index(width), axis="columns")


def across(value):
    return Unpacker().unpack(msgspec.msgpack.decode(msgspec.msgpack.encode(Packer().pack(value))))


@seeded
@given(frames())
def test_tables_arrive_unchanged(frame):
    exactly = {"check_exact": True, "check_index_type": True}
    pd.testing.assert_frame_equal(across(frame), frame, check_column_type=True, **exactly)
    for n in range(frame.shape[1]):
        column = frame.iloc[:, n].rename(("a", 1))
        pd.testing.assert_series_equal(across(column), column, **exactly)


@pytest.mark.parametrize("make", [make for n, make in enumerate(COLUMNS[:-2]) if n != 4])
def test_every_kind_of_column_can_be_compared(make):
    right, wrong = (pd.DataFrame({"a": make(numbers)}) for numbers in ([0, 1, 2], [0, 2, 2]))
    expect(across(right), right)
    expect(across(right.set_index("a").assign(b=1)), right.set_index("a").assign(b=1))
    with pytest.raises(Mismatch):
        expect(across(wrong), right)


@seeded
@given(
    st.dates()
    | st.times()
    | st.timedeltas()
    | st.datetimes(timezones=st.none() | st.timezones())
    | st.decimals(allow_nan=False)
    | st.slices(5)
    | st.sampled_from(
        [
            pd.Timestamp("2021-10-31 01:30:00.000000007", tz="UTC").tz_convert(ZoneInfo("CET")),
            pd.Timestamp("2020-01-01"),
            pd.Timedelta(7),
            pd.Period("2020Q3"),
            pd.Interval(1, 2.5, "both"),
            np.datetime64(7, "ns"),
            np.timedelta64(7, "D"),
        ]
    )
)
def test_single_values_arrive_unchanged(value):
    assert (type(across(value)), repr(across(value))) == (type(value), repr(value))


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_sparse_matrices_arrive_and_compare(kind):
    large = kind(([1.0, 2.0], ([0, 9], [5, 99_999])), shape=(100_000, 100_000))
    assert (type(across(large)), (across(large) != large).nnz) == (kind, 0)
    expect(across(large), large)
    expect(across(kind(np.eye(2))), np.eye(2))
    expect(np.eye(2), kind(np.eye(2)))
    with pytest.raises(Mismatch):
        expect(across(large * 2), large)


def test_a_recording_from_the_first_version_still_opens():
    index, values = (Packer().pack(np.array(a)) for a in (["p", "q"], [1, 2]))
    assert Unpacker().unpack(["series", "n", index, values]).to_dict() == {"p": 1, "q": 2}
    assert Unpacker().unpack(["frame", index, values, values, values]).q.to_dict() == {1: 1, 2: 2}


def test_forged_parts_are_refused_or_harmless():
    chance, refused = random.Random(0), 0
    samples = [pd.Series(make([0, 1, 2]), index=make([1, 2, 3])) for make in COLUMNS]
    samples += [
        sparse.eye(2),
        pd.DataFrame(index=range(3)),
        samples[0].groupby([[1] * 3] * 2).sum(),
    ]
    trees = [Packer().pack(sample) for sample in samples]
    odd = [None, -1, 10**15, "../../etc/passwd", "9999999999D", ["list"], *trees[:2]]
    for _ in range(1500):
        part = tree = copy.deepcopy(chance.choice(trees))
        while type(part[at := chance.randrange(len(part))]) is list and chance.random() < 0.8:
            part = part[at] or part
        part[at] = chance.choice(odd)
        refused += 1
        with contextlib.suppress(WireError):
            assert max(Unpacker().unpack(tree).shape) <= 4
            refused -= 1
    assert 500 < refused < 1500


def test_the_same_instant_in_another_zone_is_another_answer():
    times = pd.Series(pd.to_datetime(["2020-06-01", None], utc=True))
    expect(times.dt.tz_convert("Europe/Paris"), times.dt.tz_convert("Europe/Berlin"))
    with pytest.raises(Mismatch):
        expect(times, times.dt.tz_convert("Europe/Paris"))
