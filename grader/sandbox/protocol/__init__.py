"""The values and messages that cross the pipe. Both ends import this."""
