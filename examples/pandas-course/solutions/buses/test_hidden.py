from grader import expect, partial_credit, points, require

from .test_public import accuracy, table_of


@points("late_share", 2)
def test_value(student, reference):
    """The share of late trips
    Every trip counts once, whatever its line."""
    expect(student.late_share, reference.late_share)


@points("by_line", 2)
def test_table(student, reference):
    """Every entry of the table
    Each mean is over the trips of one line."""
    expect(table_of(student), reference.by_line)


@points("model", 4)
def test_held_out(student, reference, random):
    """At least 80% right on held-out trips
    All three features matter, the line too."""
    score = accuracy(student, reference.draw_trips(random.randint(2**31), 5000))
    require(score >= 0.7, f"The accuracy is {score:.1%}.")
    partial_credit(1 if score >= 0.8 else 0.5, f"The accuracy is {score:.1%}.")
