from grader import agree, points

from .test_public import expect_best_split


@points("entropy", 2)
def test_many_classes(student, reference, random):
    """Many classes
    Labels may be any integers."""
    agree(student.entropy, reference.entropy, [random.randint(-3, 4, n) for n in (0, 5, 30)])


@points("information_gain", 2)
def test_many_groups(student, reference, random):
    """Many categories"""
    cases = [tuple(random.randint(0, 4, (2, n))) for n in (10, 30)]
    agree(student.information_gain, reference.information_gain, cases)


@points("best_split", 3)
def test_several_columns(student, reference, random):
    """Several columns"""
    for n in (8, 20):
        expect_best_split(student, reference, random.rand(n, 3).round(1), random.randint(0, 3, n))
