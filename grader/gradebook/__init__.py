"""The lasting record of a class: every grading and every staff decision."""

from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import Gradebook
from grader.gradebook.marks import final_marks

__all__ = ["Gradebook", "Mark", "final_marks"]
