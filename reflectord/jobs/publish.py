"""Bringing up to date everything that is derived from the principles and the learnings."""

from reflectord.jobs.run import Run


def publish(run: Run) -> None:
    # Imported late, since these jobs change principles and learnings, and so call this one.
    from reflectord.jobs.connections import refresh_blocks
    from reflectord.jobs.learnings import render_learnings
    from reflectord.jobs.recall import refresh_index

    render_learnings(run)
    refresh_index(run)
    refresh_blocks(run)
