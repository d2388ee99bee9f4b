"""What has no bearing on an answer costs it nothing."""

import pytest
from support import grade_source, reference_source

RIGHT = reference_source("exercise3")


@pytest.mark.parametrize(
    "names", ["Gone, Counter, defaultdict", "Counter, Gone as other, defaultdict, AlsoGone"]
)
def test_a_name_that_a_library_dropped_does_not_cost_the_others(panel, names):
    source = RIGHT.replace("import Counter, defaultdict", f"import {names}")
    result = grade_source(panel, "exercise3", source).result
    (note,) = result.notes
    assert result.score == 10
    assert "cannot import name 'Gone'" in note.message
    assert note.location.code == f"from collections import {names}"
