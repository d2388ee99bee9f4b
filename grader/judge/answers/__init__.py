"""The right answers, taken from the solutions or from a handout's recording of them."""
