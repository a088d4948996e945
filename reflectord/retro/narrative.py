"""The wins, improvements and habits as the rules word them. Where the data supports nothing, they say nothing."""

from collections.abc import Iterator
from itertools import islice

from reflectord.retro.churn import Churn
from reflectord.retro.findings import correction_shift, findings, tests_shift
from reflectord.retro.people import NOTABLE_REMOVAL, cite, out_of
from reflectord.retro.result import Narrative, Point, Retro, Ship
from reflectord.retro.ships import BEHAVIOUR, Landing
from reflectord.text.words import plural

POINTS = 3


def narrate(retro: Retro, shipped: list[Landing], churn: Churn) -> Narrative:
    found = list(islice(findings(retro, shipped, churn), POINTS))
    return Narrative(
        summary=summary(retro),
        wins=list(islice(_wins(retro, shipped), POINTS)),
        improvements=[finding for finding, _ in found],
        habits=[habit for _, habit in found],
    )


def summary(retro: Retro) -> str:
    if not retro.commits:
        return "Nothing landed in this window." if retro.ref else "The repository has no commits yet."
    work = retro.commits - retro.bot_commits
    if not work:
        return f"Only bots landed anything: {plural(retro.commits, 'commit')}."
    who = f" from {plural(retro.contributors, 'contributor')}" if retro.contributors else ""
    bots = f", and {retro.bot_commits:,} more from bots" if retro.bot_commits else ""
    text = f"{plural(work, 'commit')} landed{who}{bots}."
    if retro.areas:
        text += f" The work centred on {listed([f'`{area.name}`' for area in retro.areas[:3]])}."
    if len(retro.tags) > 3:
        return f"{text} It was tagged {len(retro.tags)} times, from {retro.tags[0]} to {retro.tags[-1]}."
    return text + (f" Tagged: {listed(retro.tags)}." if retro.tags else "")


def listed(names: list[str], most: int = 3) -> str:
    shown = names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def credit(ship: Ship) -> str:
    return listed([ship.author, *ship.others], 2)


def ship_sentence(ship: Ship) -> str:
    return f"{credit(ship)} shipped “{ship.title}”{', with tests' if ship.tested else ''}."


def _wins(retro: Retro, shipped: list[Landing]) -> Iterator[Point]:
    work = [ship for ship in retro.shipped if ship.type in BEHAVIOUR]
    if work:
        yield Point(ship_sentence(work[0]), (work[0].commit,))
    fixes = [each for each in shipped if each.type == "fix" and each.code]
    if len(tested := [each for each in fixes if each.tested]) >= 2 and len(tested) * 3 >= len(fixes) * 2:
        yield Point(f"{out_of(len(tested), len(fixes)).capitalize()} fixes to code came with tests.", cite(tested))
    if firsts := [person.biggest_ship for person in retro.people if person.new and person.biggest_ship]:
        names = listed(list(dict.fromkeys(ship.author for ship in firsts)))
        yield Point(f"{names} contributed for the first time.", tuple(ship.commit for ship in firsts[:3]))
    if (rates := correction_shift(retro)) and rates[1] < rates[0]:
        yield Point(f"Corrections to agents fell from {rates[0]:g} to {rates[1]:g} per 100 turns.")
    if (ratios := tests_shift(retro)) and ratios[1] > ratios[0]:
        yield Point(f"Tests rose from {ratios[0]:.0%} to {ratios[1]:.0%} of the lines added.")
    if shipped and (most := max(shipped, key=lambda each: each.removed)).removed >= NOTABLE_REMOVAL:
        yield Point(f"“{most.title}” left {most.removed:,} fewer lines of code to maintain.", cite([most]))
    for ship in work[1:]:
        if ship.type in ("feat", "perf") or ship.tested:
            yield Point(ship_sentence(ship), (ship.commit,))
