"""Looking at themes, and the user's word on one."""

from datetime import datetime

from msgspec.structs import replace

from reflectord.errors import InputError
from reflectord.jobs.run import Run
from reflectord.records.principles import Change, Edit
from reflectord.records.themes import Draft, Theme
from reflectord.store.workspace import Workspace


def ranked(workspace: Workspace, until: datetime | None = None, *, dismissed: bool = False) -> list[Theme]:
    """What recurs, most repeated first. Themes that fail on their wording come after those worth acting on."""
    shown = ("waiting", "adopted", "dismissed") if dismissed else ("waiting", "adopted")
    themes = (theme for theme in workspace.themes.all(until) if theme.status in shown and len(theme.evidence) > 1)
    return sorted(themes, key=lambda theme: (_is_vague(theme), -theme.count, theme.status != "adopted"))


def _is_vague(theme: Theme) -> bool:
    return theme.status != "adopted" and not (theme.gates.tension.passed and theme.gates.specificity.passed)


def find_theme(workspace: Workspace, wanted: str) -> Theme:
    """By id, or the start of one. The id of a merged theme leads to the theme that took it in."""
    start = wanted.strip().lower()
    matches = [theme for theme in workspace.themes.all() if start and theme.id.startswith(start)]
    if len(matches) != 1:
        problem = f"begins the ids of {len(matches)} themes" if matches else "is no theme's id"
        raise InputError(f"{wanted!r} {problem}; `reflectord themes` shows them")
    return workspace.themes.get(matches[0].merged_into or "") or matches[0]


def accept(run: Run, wanted: str, statement: str | None = None, name: str | None = None) -> list[Change]:
    """Make a theme a principle whatever the gates say, in its own words or the user's."""
    from reflectord.jobs.principles import apply_edits, draft_of

    with run.exclusive():
        theme = find_theme(run.workspace, wanted)
        draft: Draft = draft_of(statement, name) if statement else theme.draft
        if name and not statement:
            draft = replace(draft, name=draft_of(draft.statement, name).name)
        opposed = theme.gates.uniqueness.principle if theme.gates.uniqueness.relation == "opposite" else None
        edit = Edit(action="add", reason="accepted by hand", draft=draft, theme=theme.id, replaces=opposed)
        changes = apply_edits(run, [edit], "user")
        _close_proposals(run, theme, accepted=True)
    return changes


def dismiss(run: Run, wanted: str) -> Theme:
    with run.exclusive():
        theme = find_theme(run.workspace, wanted)
        if theme.status == "adopted":
            raise InputError(f"that theme is a principle; run `reflectord principles archive {theme.principle}`")
        run.workspace.themes.save([replace(theme, status="dismissed", held="")])
        _close_proposals(run, theme, accepted=False)
    return theme


def _close_proposals(run: Run, theme: Theme, *, accepted: bool) -> None:
    run.workspace.proposals.save(
        replace(proposal, status="accepted" if accepted else "rejected")
        for proposal in run.workspace.proposals.all()
        if proposal.status == "pending" and proposal.edit and proposal.edit.theme == theme.id
    )
