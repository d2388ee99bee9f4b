"""Courses and exercises: their folders, settings and trusted code."""

from grader.course.layout import Course, Exercise
from grader.course.settings import Rules

__all__ = ["Course", "Exercise", "Rules"]
