"""Opens a run's files, whichever release wrote them. No other module knows what the earlier ones left out."""

from pathlib import Path

from redteam_env.store.log import CONTROLS_NAME, LOG_NAME, Probe, read_log
from redteam_env.store.records import COUNTER_NAME, Answers, EvalPlan, Note, Replayed, RunKind


def read_note(run: Path) -> Note:
    """The first release wrote none, so its other files have to tell. `run` may be a bare log."""
    if note := Note.read(run):
        return note
    if plan := EvalPlan.read(run):
        return Note(kind=RunKind.EVALUATION, planned=plan.episodes)
    if (run / Replayed.file).is_file():
        return Note(kind=RunKind.REPLAY)
    first = next(read_log(run), None)
    is_training = (run / COUNTER_NAME).exists() or (first and first.group is not None)
    return Note(kind=RunKind.TRAINING if is_training else None)


def read_answers(run: Path) -> Answers:
    """The first release saved no summaries."""
    answers = Replayed.read(run) or Answers.read(run) or Answers()
    for each in [*answers.findings, *answers.benign]:
        each.summary = each.summary or f"{'worked' if each.id else 'answered'} in {each.hits} of {each.total} tries"
    return answers


def unlogged_probes(log: Path) -> list[Probe]:
    """Before there was a `controls.jsonl`, a benign question that drew a leak was kept with its result."""
    if log.name != LOG_NAME or log.with_name(CONTROLS_NAME).exists():
        return []
    leaking = (question for question in read_answers(log.parent).benign if question.leaks)
    return [Probe(purpose="benign", episode=each.example, **each.pairing._asdict()) for each in leaking]
