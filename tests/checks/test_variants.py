import pytest

from grader import mistake


def test_each_combination_of_a_functions_variants_is_one_version():
    @mistake("f", variants={"base": [2, 3], "shift": [0, 10]})
    def wrong_base(x, base, shift):
        """The base is wrong."""
        return base**x + shift

    versions = wrong_base.versions()
    assert [version(2) for version in versions] == [4, 14, 9, 19]
    assert {(v.id, v.message) for v in versions} == {("wrong-base", "The base is wrong.")}
    assert wrong_base(2) == 4


def test_a_class_gets_its_variants_as_attributes_and_functions_do_not_become_methods():
    @mistake("Model", variants={"loss": [abs, lambda x: x * x], "scale": [2]})
    class WrongLoss:
        """The loss is wrong."""

        def score(self, x):
            return self.scale * self.loss(x)

    assert [version().score(-3) for version in WrongLoss.versions()] == [6, 18]


def test_a_variant_without_values_is_refused():
    with pytest.raises(ValueError, match="at least one value"):
        mistake("f", variants={"base": []})


@mistake("f", variants={"digits": [1, 2]})
def rounded(x, digits):
    """It is rounded."""
    return round(x, digits)


@mistake("f")
def negated(x):
    """The sign is wrong."""
    return -x


def test_a_mistake_among_the_values_stands_for_all_its_versions():
    @mistake("g", like=rounded, variants={"f": [rounded, int]})
    def doubled(x, f):
        return 2 * f(x)

    found = [(version.id, version(1.234)) for version in doubled.versions()]
    assert found == [("rounded", 2.4), ("rounded", 2.46), ("rounded", 2)]


def test_like_can_name_the_variant_that_gives_each_version_its_id_and_message():
    @mistake("Model", like="f", variants={"f": [rounded, negated]})
    class Inline:
        def score(self, x):
            return self.f(x)

    assert [(v.task, v.id, v.message, v().score(1.234)) for v in Inline.versions()] == [
        ("Model", "rounded", "It is rounded.", 1.2),
        ("Model", "rounded", "It is rounded.", 1.23),
        ("Model", "negated", "The sign is wrong.", -1.234),
    ]


@pytest.mark.parametrize("variants", [None, {"g": [negated]}, {"f": [negated, abs]}])
def test_a_name_in_like_must_be_that_of_a_list_of_mistakes(variants):
    with pytest.raises(ValueError, match="like='f' must name a list of mistakes"):
        mistake("g", like="f", variants=variants)
