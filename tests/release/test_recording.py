from collections import Counter, defaultdict, namedtuple
from fractions import Fraction
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from grader.errors import CourseError
from grader.judge.answers.calls import CallCache
from grader.judge.answers.helpers import RecordedHelpers
from grader.judge.answers.recorded_reference import RecordedReference
from grader.judge.answers.reference import Reference


def replay_of(use, **names):
    recorded = {}
    use(RecordedReference(CallCache(recorded), SimpleNamespace(**names)))
    return RecordedReference(CallCache(msgspec.msgpack.decode(msgspec.msgpack.encode(recorded))))


@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        (3, np.int64(3)),
        (np.float64(0.3), 0.1 + 0.2),
        (np.array([1, 2], "int64"), np.array([1, 2], "int32")),
        (np.array([6e-17, 1e300]), np.array([-0.0, 1e300])),
        (np.array(["2020-01-02"], "M8[ns]"), np.array(["2020-01-02"], "M8[s]")),
        ({"b", "a"}, {"a", "b"}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_versions_and_platforms_change_finds_the_same_output(recorded, asked):
    assert replay_of(lambda reference: reference.f(recorded), f=lambda x: 7).f(asked) == 7


def test_last_digits_never_matter():
    random = np.random.RandomState(0)
    arrays = [random.normal(0, 10.0 ** random.randint(-2, 6), 40) for _ in range(100)]
    replay = replay_of(lambda reference: [reference.f(a) for a in arrays], f=np.sum)
    for array in arrays:
        assert replay.f(np.nextafter(array, random.choice([-np.inf, np.inf], 40))) == array.sum()


def test_other_arguments_are_a_fault_and_never_a_guess():
    replay = replay_of(lambda reference: reference.f(1.0, 1j), f=lambda *args: 7)
    for arguments in ((1.001, 1j), (1.0, 2j)):
        with pytest.raises(CourseError, match="no output of the reference's f"):
            replay.f(*arguments)


def test_an_object_answers_by_its_history():
    class Model:
        def fit(self, value):
            self.value = value
            return self

    def use(reference):
        model = reference.Model()
        return [model.fit(1).value, model.fit(2).value, reference.Model().fit(3).value]

    assert use(replay_of(use, Model=Model)) == [1, 2, 3]


def test_the_same_question_twice_gets_the_same_answer():
    replay = replay_of(lambda reference: reference.f([1]), f=lambda x: np.array([1.0]))
    replay.f([1])[0] = 5
    assert replay.f([1])[0] == 1


def draw(n, rng, scale=1):
    return rng.random(n) * scale


def test_a_recorded_helper_leaves_the_generator_as_the_real_one_would():
    calls = {}
    RecordedHelpers(calls).recorder("draw", draw)(3, np.random.default_rng(0))
    recorded = RecordedHelpers(msgspec.msgpack.decode(msgspec.msgpack.encode(calls)))
    for default in ((), (1,)):
        real, played = np.random.default_rng(0), np.random.default_rng(0)
        assert (recorded.player("draw")(3, played, *default) == draw(3, real)).all()
        assert played.random() == real.random()
    assert not recorded.missed and recorded.player("other") is None


def test_a_helper_never_guesses():
    recorded = RecordedHelpers({})
    record = recorded.recorder("f", lambda x: x() if callable(x) else x)
    for argument in (1.0, 1e9, 1e9 + 1, lambda: 2):
        record(argument)
    assert [recorded.player("f")(x) for x in (1 + 1e-15, 1e9, 1e9 + 1)] == [1.0, 1e9, 1e9 + 1]
    for argument in (1 + 1e-9, 1e9 + 2, lambda: 3):
        recorded.missed = False
        with pytest.raises(LookupError):
            recorded.player("f")(argument)
        assert recorded.missed


Pair = namedtuple("Pair", "left right")


@pytest.mark.parametrize(
    "value",
    [Counter("aab"), defaultdict(list), Pair(1, 2), np.float32(1), Fraction(1, 3), frozenset("a")],
)
def test_a_remembered_result_keeps_its_type_and_is_a_copy(value):
    calls = []
    reference = Reference({"f": lambda x: calls.append(x) or [value]}, None)
    reference.f(1).clear()
    assert (type(reference.f(1)[0]), reference.f(1), calls) == (type(value), [value], [1])


def test_a_recorded_counter_is_still_one():
    replay = replay_of(lambda reference: reference.f("aab"), f=Counter)
    assert replay.f("aab").most_common(1) == [("a", 2)]
