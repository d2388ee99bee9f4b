"""What staff do to a course before students meet it."""
