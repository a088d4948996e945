"""What a reader must know before trusting the figures, and what would make them truer."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from reflectord.retro.commits import History, team_work, without_merges
from reflectord.retro.figures import authored
from reflectord.retro.identities import forge_login, may_be_bot
from reflectord.retro.paths import hides_tests
from reflectord.retro.result import Person
from reflectord.settings.retro import RetroSettings
from reflectord.text.words import plural

_INFLATED = 0.2  # The share of a raw figure at which it misleads.
_HUGE_FILE = 2000  # Lines changed.


def caveats(history: History, people: list[Person], settings: RetroSettings) -> list[str]:
    return [*history.notes, *_repository(history), *_inflation(history), *_identities(people, settings)]


def _repository(history: History) -> Iterator[str]:
    if not history.complete:
        yield "This shallow clone ends inside the window, so the figures are incomplete: `git fetch --unshallow`."
    if not history.lines_known:
        yield "This partial clone lacks the files' contents, so lines are unknown. Nothing was downloaded."
    if (ref := history.ref) and ref.unpushed:
        yield f"{ref.name} lacks {plural(ref.unpushed, 'local commit')}; `--branch` can name the local branch instead."
    if ref and not history.commits and ref.date <= history.window.start:
        yield f"The newest commit on {ref.name} is from {ref.date:%Y-%m-%d}. If you expected later ones, `git fetch`."


def _inflation(history: History) -> Iterator[str]:
    landed, work = without_merges(history.commits), team_work(history.commits)
    if (bots := len(landed) - len(work)) and bots >= _INFLATED * len(landed):
        yield f"Bots inflate the commit count: they made {bots:,} of {len(landed):,}."
    causes: Counter[str] = Counter()
    for commit in landed:
        for change in commit.changes:
            made = "generated files" if change.kind == "generated" else ""
            causes["bots" if commit.by_bot else "reformatting" if commit.reformat else made] += change.lines
    total, own = causes.total(), causes.pop("", 0)
    if total - own >= _INFLATED * total > 0:
        parts = ", ".join(f"{cause} {lines:,}" for cause, lines in causes.most_common() if lines)
        yield f"Raw lines are inflated: {1 - own / total:.0%} of the {total:,} changed are not authored ({parts})."
    changes, by_file = authored(work), Counter[str]()
    for change in changes:
        by_file[change.path] += change.lines if change.kind != "code" else 0
    for path, lines in by_file.most_common(1):
        if lines >= max(_HUGE_FILE, _INFLATED * own):
            yield f"`{path}` is {lines / own:.0%} of authored lines; if a tool writes it, add it to `retro.generated`."
    if any(change.kind == "code" and hides_tests(change.path) for change in changes):
        yield "Tests written inside source files are not in the test ratio."


def _identities(people: list[Person], settings: RetroSettings) -> Iterator[str]:
    authors = sorted((person for person in people if person.commits), key=lambda person: -person.commits)
    aliases = [(person, {person.name.casefold(), forge_login(person.email)} - {""}) for person in authors]
    twins = [(one, other) for (one, names), (other, more) in combinations(aliases, 2) if names & more]
    for one, other in twins[:3]:
        yield f"{one.name} may be counted twice. If so, add to .mailmap: {one.name} <{one.email}> <{other.email}>"
    for name in dict.fromkeys(each.name for each in authors if may_be_bot(each.name, each.email, settings)):
        yield f"{name} is counted as a person but may be a bot; add the name to `retro.bots` or `retro.humans`."
