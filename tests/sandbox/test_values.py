"""The codec carries honest values unchanged, and refuses forged ones at little cost."""

import contextlib
import random
import sys
import types
from contextlib import nullcontext

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.judge.running.judge_end import JudgeEnd
from grader.sandbox.child.student_end import StudentEnd
from grader.sandbox.protocol import generators
from grader.sandbox.protocol.framing import HEADER, frame
from grader.sandbox.protocol.messages import Ask, Reply, decode_from_student
from grader.sandbox.protocol.values import Packer, TooLarge, Unpacker, WireError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
keys = st.integers() | st.text() | st.tuples(st.integers()) | st.frozensets(st.integers())
values = st.recursive(
    scalars | st.complex_numbers() | st.sets(keys),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=8,
)
TAGS = """list tuple set frozenset dict counter array objects integer complex generator series frame
    mine yours"""
LEAVES = [
    None,
    True,
    0,
    1,
    -1,
    2**63,
    1.5,
    "",
    "x",
    "<f8",
    "|O",
    "<U1",
    "|b1",
    b"",
    b"\xff" * 8,
    {},
]


def across(value):
    packer = Packer()
    tree = packer.pack(value)
    reply = Reply([tree], [generators.state_of(each) for each in packer.generators])
    return next(JudgeEnd(None).results(decode_from_student(frame(reply)[HEADER.size :]), 1))


def spelled(value):
    """Equal only for the same types and contents at every depth, with NaN equal to NaN."""
    if isinstance(value, set | frozenset):
        return type(value), frozenset(map(spelled, value))
    if isinstance(value, list | tuple | dict):
        return type(value), tuple(map(spelled, value.items() if type(value) is dict else value))
    return type(value), repr(value)


@seeded
@given(values)
def test_values_arrive_unchanged(value):
    arrived = across(value)
    assert type(arrived) is type(value)
    assert spelled(arrived) == spelled(value)


@seeded
@given(
    arrays.arrays(
        st.sampled_from(["?", "u1", "i8", "f2", ">f8", "c16", "U3", "S2", "M8[D]"]),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_arrays_arrive_unchanged(array):
    arrived = across(array.T)
    assert arrived.shape == array.T.shape
    np.testing.assert_array_equal(arrived.astype(array.dtype), array.T)


def test_tables_keep_their_labels():
    table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"], 3: [0.5, np.nan]}, index=["p", "q"])
    pd.testing.assert_frame_equal(across(table), table)
    pd.testing.assert_series_equal(across(table["a"]), table["a"])


@pytest.mark.parametrize("seed", [0, 2**100, [1, 2, 3]])
def test_a_generator_goes_on_where_the_other_side_left_it(seed):
    def draw(rng):
        return [int(rng.integers(9, dtype="u4")), rng.spawn(2)[1].random()]

    link = JudgeEnd(StudentEnd(None, types.SimpleNamespace(draw=draw), bool).answer)
    sent, twin = np.random.default_rng(seed), np.random.default_rng(seed)
    assert [link.lookup("draw")(sent), draw(sent)] == [draw(twin), draw(twin)]
    assert draw(across(sent)) == draw(twin)


def forged_tree(rng, depth=0):
    if depth > 3 or rng.random() < 0.2 * depth:
        return rng.choice([*LEAVES, [], [1], [0, 2**40], ["array", "<f8", [1], bytes(8)]])
    return [
        rng.choice(TAGS.split()),
        *(forged_tree(rng, depth + 1) for _ in range(rng.randrange(4))),
    ]


def test_damaged_messages_are_refused_or_harmless():
    rng = random.Random(0)
    state = generators.state_of(np.random.default_rng(0))
    trees = [Packer().pack([np.eye(2), {"a": 2**70}, np.array(["x", None])]), ["generator", 0]]
    samples = [Reply(trees, [state]), Ask("call", 0, None, [(trees, {})], [state])]
    refused = 0
    for _ in range(5000):
        body = bytearray(frame(rng.choice(samples))[HEADER.size :])
        at = rng.randrange(len(body))
        body[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
        link = JudgeEnd(None)
        link.refer(lambda *args: args)
        try:
            message = decode_from_student(bytes(body))
            frame(link.answer(message)) if type(message) is Ask else list(link.results(message, 2))
        except WireError:
            refused += 1
    assert 1000 < refused < 5000


def test_forged_trees_are_refused_or_harmless():
    rng = random.Random(1)
    answered = 0
    for _ in range(5000):
        link = JudgeEnd(lambda question: Reply([None]))
        link.refer(lambda *args: args)
        name = rng.choice([None, None, "", "__globals__", "x"])
        action = rng.choice(["call", "call", "get", "copy"])
        with contextlib.suppress(WireError):
            reply = link.answer(
                Ask(action, rng.choice([0, 0, 1, -1]), name, [([forged_tree(rng)], {})])
            )
            assert frame(reply) and (name is None or reply.raised)
            answered += 1
    assert 100 < answered < 5000


COSTLY = {
    "colliding keys": lambda: ["set", *(["integer", hex(n * (2**61 - 1))] for n in range(20_000))],
    "empty rows": lambda: ["array", "<f8", [10**9, 0], b""],
    "many axes": lambda: ["array", "<f8", [0] + [2**62] * 10**6, b""],
    "objects from bytes": lambda: ["array", "|O", [1], bytes(8)],
    "many items": lambda: ["list", *[0] * 10**6],
    "a long integer": lambda: ["integer", "f" * 10**6],
    "many tables": lambda: ["list", *[["series", 0, *[["array", "<f8", [0], b""]] * 2]] * 6000],
}


@pytest.mark.parametrize("name", COSTLY)
def test_costly_values_are_refused(name):
    with pytest.raises(WireError):
        Unpacker().unpack(COSTLY[name]())


def test_deep_messages_are_refused():
    with pytest.raises(WireError):
        decode_from_student(b"\x92" + msgspec.msgpack.encode("Reply") + b"\x91" * 10**6 + b"\0")


def test_an_endless_value_is_too_large():
    with pytest.raises(TooLarge):
        Packer().pack(range(10**18))


@pytest.mark.parametrize("item", [0.5, 7, "text"])
def test_each_item_of_a_flat_list_counts_at_both_ends(monkeypatch, item):
    monkeypatch.setattr("grader.sandbox.protocol.values.MOST_ITEMS", 100)
    assert across([item] * 99) == [item] * 99
    with pytest.raises(TooLarge):
        Packer().pack([item] * 100)
    with pytest.raises(WireError):
        Unpacker().unpack(["list", *[item] * 100])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the judge")
def test_a_message_that_would_fill_the_judges_memory(consult, monkeypatch):
    monkeypatch.setattr("grader.sandbox.control.bounds.LEAST_MEMORY_MB", 0)
    monkeypatch.setattr("grader.sandbox.control.watchdog.Watchdog.charge", lambda *_: None)
    monkeypatch.setattr("grader.sandbox.control.bounds._cpu_limit", lambda _: nullcontext())
    body = r"""
        body = b"\x92\xa5Reply\xdd" + (9 * 10**6).to_bytes(4) + b"\x90" * 9 * 10**6
        model._endpoint.exchange.__self__._outgoing.write(len(body).to_bytes(4, "little") + body)
    """
    assert consult(body).status == "out of memory"
