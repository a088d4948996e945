"""Finding the learnings that fit a task."""
