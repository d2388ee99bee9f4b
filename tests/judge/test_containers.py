import pytest
from support import grade_source, reference_with


@pytest.mark.parametrize(
    "container",
    [
        "frozenset(rows)",
        "dict.fromkeys(rows).keys()",
        "(row for row in rows)",
        "__import__('collections').deque(rows)",
        "__import__('array').array('q', rows)",
        "__import__('pandas').Index(rows)",
        "__import__('pandas').Series(rows, dtype='Int64')",
        "np.array(rows, object)",
        "np.array(rows, np.uint16)",
    ],
)
def test_indices_pass_in_any_container(grader, container):
    code = f"""
        def out_of_bag(n, indices):
            rows = sorted(set(range(n)) - set(indices))
            return {container}
    """
    assert grade_source(grader, "exercise6", reference_with("exercise6", code)).result.score == 10
