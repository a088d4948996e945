"""The kinds of cue. Every language fills the same families, so one set of weights serves them all."""

from enum import Enum, auto


class Cue(Enum):
    # That something is amiss.
    REFUSAL = auto()  # "No, ..."
    VERDICT = auto()  # "That is wrong."
    PERSISTS = auto()  # "Same error."
    BLAME = auto()  # "You forgot ..."
    OBSERVES = auto()  # "You changed ...", which people seldom say when they are content.
    CHALLENGE = auto()  # "Why did you ...?"
    DOUBT = auto()  # "Why is ...?"
    REMINDS = auto()  # "I told you ..."
    UNDO = auto()  # "Put it back."
    MALFUNCTION = auto()  # "It crashes."
    SHORTFALL = auto()  # "It does not ..."
    TROUBLE = auto()  # "error", "bug"
    REMARK = auto()  # "The header is ...": a statement about the work, where a request might have been.
    EXASPERATION = auto()  # "Ugh."
    # That something should be otherwise.
    DISLIKE = auto()  # "Too dark."
    CONTRAST = auto()  # "This, not that."
    OUGHT = auto()  # "It should ..."
    OBJECTION = auto()  # "But ..."
    REWORK = auto()  # "Take it out."
    OWN_EDIT = auto()  # "I rewrote your ..."
    # That nothing is amiss, whatever else it sounds like.
    NEW_WORK = auto()  # "Next, add ..."
    PRAISE = auto()  # "Perfect."
    APPROVAL = auto()  # "Good", which may only mean "go on".
    # How to work.
    STANDING = auto()  # "Always ...", "From now on ..."
    HABIT = auto()  # "every time", "everywhere"
    CONVENTION = auto()  # "We use ..."
    PREFERENCE = auto()  # "I would rather ..."
    PROHIBITION = auto()  # "Do not ..."
    REMINDER = auto()  # "Make sure ..."
    ORDER = auto()  # "before you", "as you go"
    MEANS = auto()  # "Use ..."
    MANNER = auto()  # "Keep it short", "Ask me"
    RIDER = auto()  # "... and run the tests"
    CODIFY = auto()  # "Make that a rule."
    DIRECTIVE = auto()  # Any order or request.
    PROCESS = auto()  # The nouns and verbs of the trade: commit, test, document.
    # That it is not about how to work.
    PRODUCT = auto()  # The parts of the thing being built, and its behaviour.
    MOMENT = auto()  # "for now", "this one"
    QUESTION = auto()
    SUPPOSING = auto()  # "If it fails, ..."
