"""From a principle's occasions to one verdict. docs/measuring.md gives the reasoning; the constants are held to
their promises by `benchmarks/verdicts.py`.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import comb, exp, sqrt

from reflectord.records.effects import Effect, Occasion, Rate, Verdict
from reflectord.text.words import plural

DORMANT_AFTER = timedelta(weeks=4)
BASELINE = timedelta(days=180)  # Twice the gate's span, so that the quiet time before a burst weighs in.
_FEWEST_SINCE = 35
_CHANCE = 0.08
_CHANCE_AFTER_REWORDING = 0.02  # It is a second try, and a bad run brought it about.
_PLANNED = 60  # Each look after this many conversations is another try, so the chance allowed shrinks quickly.
_CLEARLY_FEWER = 0.4
_WEEKS_TO_SEE_A_BURST = 3
_RECURRING = 4
_Z = 1.28  # An 80% interval: each end is wrong one time in ten.
_STEPS = (5, 10, 15, 20, 25, 30, 35, 45, 60, 80, 100, 150, 200)


def judge(occasions: Sequence[Occasion], start: datetime | None, now: datetime, *, reworded: bool = False) -> Effect:
    """`start` is the adoption or the last rewording; None when no job has seen the principle yet."""
    origin = start or now
    earlier = [one for one in occasions if origin - BASELINE <= one.timestamp <= origin]
    before, usual = _rate(earlier), _without_burst(earlier, origin)
    since = _rate([one for one in occasions if origin < one.timestamp <= now])
    last = max([origin, *(one.timestamp for one in occasions if one.timestamp <= now)])
    chance = _CHANCE_AFTER_REWORDING if reworded else _CHANCE
    verdict: Verdict = "dormant" if now - last >= DORMANT_AFTER else _compare(usual, since, chance)
    ratio, interval = _ratio(before, since)
    return Effect(
        verdict=verdict,
        summary=_in_words(before, since),
        before=before,
        since=since,
        start=start,
        ratio=ratio,
        interval=interval,
        needed=_needed(usual, since, chance) if verdict == "too_early" else None,
    )


def _without_burst(earlier: Sequence[Occasion], origin: datetime) -> Rate:
    """The baseline, with its worst week counted as hardly worse than the next worst."""
    weeks: Counter[int] = Counter()
    for one in earlier:
        weeks[(origin - one.timestamp).days // 7] += one.corrected
    counts = sorted(weeks.values(), reverse=True)
    excess = max(counts[0] - counts[1] - 1, 0) if len(counts) >= _WEEKS_TO_SEE_A_BURST else 0
    return Rate(corrected=weeks.total() - excess, conversations=len(earlier) - excess)


def _compare(before: Rate, since: Rate, chance: float) -> Verdict:
    ratio, interval = _ratio(before, since)
    if ratio is None or interval is None:
        return "not_helping" if since.corrected >= _RECURRING else "too_early"
    allowed = chance * min(_PLANNED / since.conversations, 1) ** 4
    if since.conversations >= _FEWEST_SINCE and ratio <= _CLEARLY_FEWER and _chance(before, since) <= allowed:
        return "helping"
    if since.corrected >= _RECURRING and interval[0] > _CLEARLY_FEWER:
        return "not_helping"
    return "too_early"


def _chance(before: Rate, since: Rate) -> float:
    """How often so few corrections would fall after the start if nothing had changed (Fisher's exact test)."""
    total, corrected = before.conversations + since.conversations, before.corrected + since.corrected
    ways = sum(
        comb(since.conversations, later) * comb(before.conversations, corrected - later)
        for later in range(since.corrected + 1)
    )
    return ways / comb(total, corrected)


def _ratio(before: Rate, since: Rate) -> tuple[float | None, tuple[float, float] | None]:
    if not before.corrected or not since.conversations:
        return None, None
    # Half a correction is added to each side for the interval, so that none since is not certainty.
    (a, n), (b, m) = ((rate.corrected + 0.5, rate.conversations + 0.5) for rate in (before, since))
    centre, spread = (b / m) / (a / n), exp(_Z * sqrt(1 / a - 1 / n + 1 / b - 1 / m))
    ratio = (since.corrected / since.conversations) / (before.corrected / before.conversations)
    return round(ratio, 2), (round(min(centre / spread, ratio), 2), round(max(centre * spread, ratio), 2))


def _needed(before: Rate, since: Rate, chance: float) -> int | None:
    """Supposing that the rate so far goes on; at first, that the corrections stop."""
    rate = since.corrected / since.conversations if since.conversations >= _FEWEST_SINCE / 2 else 0
    for more in _STEPS:
        later = Rate(corrected=since.corrected + round(rate * more), conversations=since.conversations + more)
        if _compare(before, later, chance) != "too_early":
            return more
    return None


def _rate(occasions: Sequence[Occasion]) -> Rate:
    return Rate(corrected=sum(one.corrected for one in occasions), conversations=len(occasions))


def _in_words(before: Rate, since: Rate) -> str:
    if not before.conversations:
        if not since.conversations:
            return "its subject has not come up in a conversation yet"
        return f"corrected in {since.corrected} of {plural(since.conversations, 'conversation')} since; none before"
    later = f"{since.corrected} of {since.conversations} since" if since.conversations else "not come up since"
    return f"corrected in {before.corrected} of {plural(before.conversations, 'conversation')} before, {later}"
