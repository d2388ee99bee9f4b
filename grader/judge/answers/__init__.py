"""What is right: from the solutions, or from a handout's recording of them."""
