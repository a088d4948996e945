"""A retro's numbers, as tables and charts."""

from collections.abc import Callable, Iterator
from math import ceil

from reflectord.reports.retro_document import Block, Chart, Line, Paragraph, Table
from reflectord.retro.result import Figures, Lines, Retro, Sessions
from reflectord.text.words import plural

UNKNOWN = "–"
_BLOCKS = " ▁▂▃▄▅▆▇█"
_CHART_ROWS, _BAR_WIDTH = 3, 24


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"


def signed(value: float | None) -> str:
    return f"{value:+,}".replace("-", "−") if value else number(value)


def churned(lines: Lines) -> str:
    return "unknown" if lines.insertions is None else f"+{lines.insertions:,} −{number(lines.deletions)}"


def _share(part: int, figures: Figures) -> float | None:
    return part / figures.commits if figures.commits else None


_TRENDS: dict[str, tuple[Callable[[Figures], float | None], Callable[[float | None], str]]] = {
    "Commits": (lambda each: each.commits, number),
    "Commits by bots": (lambda each: each.bot_commits, number),
    "Pull requests": (lambda each: each.pull_requests, number),
    "Contributors": (lambda each: each.contributors, number),
    "Active days": (lambda each: each.active_days, number),
    "Authored lines added": (lambda each: each.authored.insertions, number),
    "Test ratio": (lambda each: each.test_ratio, percent),
    "Fixes": (lambda each: each.fix_ratio, percent),
    "AI-assisted, at least": (lambda each: _share(each.ai_assisted_commits, each), percent),
    "Work sessions": (lambda each: each.sessions.count if each.sessions else None, number),
    "Lines per session hour": (lambda each: each.sessions.lines_per_hour if each.sessions else None, number),
}


def figures(retro: Retro) -> list[Block]:
    rows, before = [], retro.previous
    for label, (pick, show) in _TRENDS.items():
        now, then = pick(retro), pick(before) if before else None
        if label == "Pull requests" or (now is not None and (now or then or label == "Test ratio")):
            row = [label, "unknown" if now is None else show(now)]
            rows.append([*row, show(then), _change(now, then, show)] if before else row)
    headings = ["", "This window", f"{plural(retro.days, 'day')} before", "Change"][: 4 if before else 2]
    totals = [
        ["Insertions", number(retro.insertions), number(retro.authored.insertions)],
        ["Deletions", number(retro.deletions), number(retro.authored.deletions)],
        ["Net", signed(retro.net), signed(retro.authored.net)],
    ]
    lines = Table(["Lines", "Raw", "Authored"], "lrr", [] if retro.insertions is None else totals)
    return [Table(headings, "lrrr"[: len(headings)], rows), lines]


def earlier(retro: Retro) -> Table:
    rows = [
        [
            trend.date + (" (Taku)" if trend.source == "taku" else ""),
            *map(number, (trend.days, trend.commits, trend.contributors, trend.insertions, trend.deletions)),
            number(trend.sessions),
            *map(percent, (trend.test_ratio, trend.fix_pct)),
        ]
        for trend in reversed(retro.earlier)
    ]
    headings = ["Date", "Days", "Commits", "People", "Added", "Deleted", "Sessions", "Tests", "Fixes"]
    return Table(headings, "lrrrrrrrr", rows)


def time(retro: Retro) -> Iterator[Block]:
    if not (total := sum(retro.hours)):
        return
    peak = max(range(24), key=lambda hour: retro.hours[hour])
    busiest = f"; the busiest is {peak:02}:00, with {retro.hours[peak]}" if retro.hours[peak] > 1 else ""
    yield Paragraph(Line(f"Commits by the hour on each author's own clock{busiest}."))
    yield Chart(_histogram(retro.hours))
    squashed = f"{retro.squashed_commits:,} of {plural(total, 'commit')} by people"
    if retro.sessions is None:
        why = "were squash merges, which carry the time of merging: the chart shows that, and sessions are left out"
        yield Paragraph(Line(f"{squashed} {why}."))
    else:
        left_out = f" Squash merges ({squashed}) are not timed." if retro.squashed_commits else ""
        yield Paragraph(Line(f"{sessions(retro.sessions)}.{left_out}"))


def sessions(found: Sessions) -> str:
    classes = {"deep (50 minutes or more)": found.deep, "medium (20 to 50)": found.medium, "micro": found.micro}
    return f"{plural(found.count, 'session')}: " + ", ".join(f"{n} {name}" for name, n in classes.items() if n)


def types(retro: Retro) -> Iterator[Block]:
    if not retro.types:
        return
    work, most = retro.commits - retro.bot_commits, max(retro.types.values())
    flag = " Over half are fixes." if retro.fix_heavy else ""
    bots = ", bots aside," if retro.bot_commits else ","
    yield Paragraph(
        Line(f"Of {plural(work, 'commit')}{bots} {sum(retro.types.values()):,} could be given a type.{flag}")
    )
    width = len(str(most))
    yield Chart(
        [
            f"{name:<9}{count:>{width}} {'█' * ceil(count * _BAR_WIDTH / max(most, _BAR_WIDTH))}"
            for name, count in retro.types.items()
        ]
    )


def _change(now: float | None, then: float | None, show: Callable[[float | None], str]) -> str:
    if now is None or then is None:
        return ""
    if show is percent:
        points = round(now * 100) - round(then * 100)
        return f"{signed(points)} pt" if points else "0"
    return signed(now - then)


def _histogram(hours: list[int]) -> list[str]:
    steps = len(_BLOCKS) - 1
    heights = [ceil(count * steps * _CHART_ROWS / max(hours)) for count in hours]
    rows = [
        " ".join(_BLOCKS[min(max(height - row * steps, 0), steps)] * 2 for height in heights).rstrip()
        for row in reversed(range(_CHART_ROWS))
    ]
    return [*rows, " ".join(f"{hour:02}" for hour in range(24))]
