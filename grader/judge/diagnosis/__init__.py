"""Names the mistake behind a failure. It never changes a mark."""
