"""A student at work: progress, hints, watching a file, and checking a live notebook."""
