"""The helpers with which authors write checks. Import them from `grader`."""
