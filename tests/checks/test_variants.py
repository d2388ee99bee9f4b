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
