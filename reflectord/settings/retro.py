"""The `[retro]` table."""

from reflectord.settings.base import Section, setting

MAX_DAYS = 3660


class RetroSettings(Section):
    """The git retro. In the lists, * stands for any text."""

    days: int = setting(7, "The window, when the command names none.", project=True, ge=1, le=MAX_DAYS)
    branch: str = setting("", "The ref to report on. Empty means the remote's default branch.", project=True)
    fetch: bool = setting(False, "Run `git fetch` first.")
    team: bool = setting(False, 'Write for the whole team, with no "your week".', project=True)
    generated: tuple[str, ...] = setting((), 'More paths that nobody writes by hand, like "data/*.json".', project=True)
    tests: tuple[str, ...] = setting((), 'More paths that hold tests, like "qa/".', project=True)
    bots: tuple[str, ...] = setting((), "More names or addresses that are bots.", project=True)
    agents: tuple[str, ...] = setting((), "More names or addresses that are coding agents.", project=True)
    humans: tuple[str, ...] = setting((), "Names or addresses that are people, whatever they look like.", project=True)
