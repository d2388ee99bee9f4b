"""Builds the students' handout and the bundles for CI platforms."""
