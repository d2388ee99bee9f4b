import random
import re

import pytest
from browser import PHONE, chromium, scrolls_sideways, visit
from support import notebook_of
from toy import toy_course

from grader.reports.pair_page import render_pair
from grader.similarity.fingerprint import fingerprint
from grader.similarity.search import MOST_PARTNERS, find_alike
from grader.submission.document import read_document

CALLS = ("np.sum", "np.abs", "np.log", "np.sort", "np.max", "np.exp", "len", "float", "np.ravel")


def written(seed, tasks=("total", "mean", "centre")):
    """An answer of its own for each seed."""
    chance = random.Random(seed)

    def expression(depth):
        if not depth:
            return chance.choice(["v", "v[0]", "v.size", "2", "v.T"])
        if chance.random() < 0.5:
            return f"{chance.choice(CALLS)}({expression(depth - 1)})"
        return f"({expression(depth - 1)} {chance.choice('+-*/@')} {expression(depth - 1)})"

    bodies = ("".join(f"    v = {expression(3)}\n" for _ in range(4)) for _ in tasks)
    return "\n".join(
        f"def {t}(v):\n{body}    return v\n" for t, body in zip(tasks, bodies, strict=True)
    )


def disguised(source):
    """Renamed, annotated, commented, reordered and moved into a notebook."""
    source = re.sub(r"\bv\b", "data", source).replace("np.", "numpy.").replace("2", "2.0")
    source = source.replace("(data):", '(data: list) -> float:\n    """Mine."""\n    print(data)')
    return notebook_of(
        "%matplotlib inline", *reversed(source.replace(")\n", ")  # ok\n").split("\n\n"))
    )


def cells(source):
    return read_document("toy.py", source.encode()).cells


STUB = written("stub", ["load", "plot", "demo"])
REFERENCE = written("reference")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    files = {"exercises/toy/toy.py": STUB, "solutions/toy/reference.py": REFERENCE}
    return toy_course(tmp_path_factory.mktemp("course"), files).exercise("toy")


@pytest.fixture
def alike(toy):
    def alike(sources, honest=40):
        sources = sources | {f"s{n}": STUB + written(n) for n in range(honest)}
        pairs = find_alike({s: fingerprint(cells(code)) for s, code in sources.items()}, toy)
        return {(pair.first, pair.second) for pair in pairs}

    return alike


def test_disguise_does_not_change_a_fingerprint():
    assert fingerprint(cells(written(1))) == fingerprint(cells(disguised(written(1))))
    assert fingerprint(cells(written(1))) != fingerprint(cells(written(2)))


@pytest.mark.parametrize("honest", [0, 3, 200])
def test_a_copy_is_the_only_pair(alike, honest):
    assert alike({"a": written("a"), "b": disguised(written("a"))}, honest) == {("a", "b")}


def test_an_edited_or_padded_copy_is_found(alike):
    edited = written("a").replace("    return v", "    assert v is not None\n    return v")
    padded = written("c") + written("padding", "abcdefghi")
    sources = {"a": written("a"), "b": edited, "c": written("c"), "d": padded}
    assert alike(sources) == {("a", "b"), ("c", "d")}


def test_everyone_in_a_ring_is_listed_but_not_every_pair(alike):
    ring = {f"r{n}": written("ring") for n in range(10)}
    pairs = alike(ring, honest=100)
    assert {student for pair in pairs for student in pair} == set(ring)
    assert len(pairs) <= MOST_PARTNERS * len(ring)


def test_the_stub_is_no_evidence(alike):
    assert alike({"a": STUB, "b": STUB, "c": "def ("}, honest=0) == set()


def test_what_most_write_is_no_evidence(alike):
    assert alike({f"c{n}": REFERENCE for n in range(30)}, honest=10) == set()


def test_answers_drawn_from_a_few_usual_ways_are_not_pairs(alike):
    chance = random.Random(0)
    sources = {
        f"u{n}": "\n".join(written(f"{task}{chance.randrange(6)}", [task]) for task in "abc")
        for n in range(150)
    }
    assert alike(sources, honest=0) == set()


def test_likeness_to_the_reference_even_when_many_have_it(alike):
    leaked = {f"l{n}": disguised(REFERENCE) for n in range(15)}
    assert alike(leaked) == {(student, None) for student in leaked}


def test_the_order_of_the_class_does_not_matter(toy):
    prints = [(f"s{n}", fingerprint(cells(written(n % 25)))) for n in range(60)]
    assert find_alike(dict(prints), toy) == find_alike(dict(reversed(prints)), toy) != []


def test_the_page_aligns_the_shared_code_and_keeps_text_as_text(toy, tmp_path):
    hostile = "</pre><script>alert(1)</script>"
    one, other = cells(f"x = {hostile!r}\n" + written("a")), cells(disguised(written("a")))
    (pair,) = find_alike({"<b>": fingerprint(one), "z": fingerprint(other)}, toy)
    path = tmp_path / "pair.html"
    path.write_text(render_pair(pair, toy, {"a.py": one}, {"b.ipynb": other}), encoding="utf-8")
    with chromium() as browser, visit(browser, path, viewport=PHONE) as page:
        assert page.locator("h1").inner_text() == "<b> and z"
        rows = page.locator("#alike tbody tr").all_inner_texts()
        names = [re.findall(r"def (\w+)", row) for row in rows]
        assert names == [["total"] * 2, ["mean"] * 2, ["centre"] * 2]
        marked = "".join(page.locator("#alike mark").all_inner_texts())
        assert "numpy." in marked and "print" not in marked
        assert hostile in page.locator("details").text_content()
        assert not scrolls_sideways(page)
