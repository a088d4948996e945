"""Opening the language model for a run."""

from reflectord.jobs.run import Run
from reflectord.llm.model import Model


def open_model(run: Run) -> Model | None:
    run.receipt.note("by rules: no engine is set")
    return None
