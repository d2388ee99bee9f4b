"""Results as people read them: the terminal, pages and the class report."""
