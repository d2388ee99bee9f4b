"""Writes what leaves the course: the students' handout and the bundles for CI."""
