"""Grades a class: finds what changed, hands it to workers, and keeps each outcome as it comes."""
