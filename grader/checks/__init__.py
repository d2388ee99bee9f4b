"""What authors write checks with. They import it from `grader`."""
