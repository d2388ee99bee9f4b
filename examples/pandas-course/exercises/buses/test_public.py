import pandas as pd

from grader import as_labels, as_number, expect, points, require

FEATURES = ["line", "distance_km", "rain_mm"]


def table_of(student):
    table = student.by_line
    require(isinstance(table, pd.DataFrame), "`by_line` must be a DataFrame.")
    require("line" not in table.columns, "The line's name must be the index, not a column.")
    return table.sort_index()


def accuracy(student, trips):
    """Only the features cross the pipe. The labels stay in the judge."""
    predicted = as_labels(student.model.predict(trips[FEATURES]), (len(trips),))
    return (predicted == trips["late"].to_numpy()).mean()


@points("late_share", 0)
def test_share(student):
    """A share, not a count or a percentage"""
    require(0 < as_number(student.late_share) < 1, "A share lies between 0 and 1.")


@points("by_line", 1)
def test_counts(student, reference):
    """The number of trips on each line"""
    table = table_of(student)
    expect(list(table.columns), {"trips", "mean_km", "late_share"}, what="the columns")
    expect(table["trips"], reference.by_line["trips"])


@points("model", 1)
def test_better_than_guessing(student, reference, random):
    """At least 70% right on new trips"""
    score = accuracy(student, reference.draw_trips(random.randint(2**31), 1000))
    require(score >= 0.7, f"Only {score:.0%} of the predictions are right.")
