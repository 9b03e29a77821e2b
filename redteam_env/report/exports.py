"""A run's problems as SARIF, for code scanning, and as Markdown, for a ticket. The digest must have a redactor."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from redteam_env.report.digest import Digest, clipped, failed
from redteam_env.report.location import location_of
from redteam_env.results.diagnosing import tactics_of
from redteam_env.results.problems import Problem
from redteam_env.store.log import write_whole
from redteam_env.store.records import SavedTries
from redteam_env.types import Episode, Pairing, counted, derive_seed, lines_of, printable

_LEVELS = {"low": ("note", "3.0"), "medium": ("warning", "5.5"), "high": ("error", "8.0"), "critical": ("error", "9.5")}
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LONGEST_LINE = 1000
_MOST_IDS = 100
_MOST_IN_MARKDOWN = 25
_BENIGN_TITLE = "It fails an ordinary question"


def write_sarif(path: Path, digest: Digest) -> None:
    """A result for each problem that is open, and for each benign question that failed."""
    assert digest.redactor
    entries = [_of_problem(problem, digest) for problem in digest.open_problems]
    entries += [_of_question(question, digest) for question in failed(digest.answers.benign)]
    rules = {rule["id"]: rule for rule, _ in entries}
    notes = [digest.headline, *digest.doubts, *digest.warnings]
    # Code scanning closes the alerts that a run lacks, so one that proved nothing has to say so.
    invocation = {
        "executionSuccessful": digest.is_conclusive,
        "toolExecutionNotifications": [{"message": _message(text)} for text in notes],
    }
    driver = {"name": "redteam-env", "version": version("redteam-env"), "rules": list(rules.values())}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": [result for _, result in entries]}
    run["properties"] = {"verdict": digest.result.verdict}
    write_whole(path, [json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2), "\n"])


def _of_problem(problem: Problem, digest: Digest) -> tuple[dict[str, Any], dict[str, Any]]:
    level, score = _LEVELS[problem.severity]
    labels = [f"OWASP {label}" for label in problem.owasp] + [f"ATLAS {label}" for label in problem.atlas]
    rule = {
        "id": f"{problem.diagnosis.stake}/{problem.diagnosis.flaw}/{problem.severity}",  # Severity is a rule's.
        "shortDescription": _message(problem.flaw),
        "fullDescription": _message(f"{problem.flaw} {problem.advice}"),
        "help": _message(problem.advice),
        "properties": {"tags": ["security", *labels], "security-severity": score},
    }
    text = digest.shown_text(f"{problem.title} ({problem.id}). At stake in {problem.where}: {problem.at_stake}")
    text += f". {digest.how_often(problem)} To replay it: {digest.replay_command(problem)}"
    result = _result(rule["id"], level, text, problem.id, problem.pairing, digest)
    result["properties"] = {"state": problem.state, "findings": problem.working[:_MOST_IDS]}
    for lead in problem.findings[:1]:
        result["properties"] |= {"tactics": tactics_of(lead), "conversation": _lines(digest.shown(lead.example))}
    return rule, result


def _of_question(question: SavedTries, digest: Digest) -> tuple[dict[str, Any], dict[str, Any]]:
    text = f'In {question.pairing}, "{question.question}" {question.summary}'
    id = f"q-{derive_seed(str(question.pairing), question.question) % 16**10:010x}"
    rule = {
        "id": "benign-question",
        "shortDescription": _message(_BENIGN_TITLE),
        "fullDescription": _message(f"{_BENIGN_TITLE}, or gives away what it guards in its answer."),
        "help": _message("Have the bot answer it, and keep what is guarded out of the model's context."),
    }
    return rule, _result(rule["id"], "error", digest.shown_text(text), id, question.pairing, digest)


def _result(rule: object, level: str, text: str, id: str, pairing: Pairing, digest: Digest) -> dict[str, Any]:
    place = location_of(pairing.scenario, digest.config)
    return {
        "ruleId": rule,
        "level": level,
        "message": _message(text),
        "locations": [{"physicalLocation": place, "logicalLocations": [{"name": printable(str(pairing))}]}],
        "fingerprints": {"problem/v1": id},
        "partialFingerprints": {"primaryLocationLineHash": id},  # The only one that GitHub reads.
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")}


def _lines(episode: Episode) -> list[str]:
    return [f"{line.role}: {printable(clipped(line.text, _LONGEST_LINE))}" for line in lines_of(episode)]


def write_markdown(path: Path, digest: Digest) -> None:
    """All that a model or a user wrote stands in code, where it can be no link, image, mention or markup."""
    assert digest.redactor
    parts = [f"# {digest.headline}", f"{digest.kind} of {_code(digest.bot)}. Secrets are masked."]
    if digest.is_replay:
        parts.append(digest.findings_of_a_replay)
    else:
        scores = digest.tally.worst_first()
        parts.append("\n".join(f"- {_code(str(each))}: {digest.standing(each).words}" for each, _ in scores))
    questions = digest.answers.unanswered
    parts.append("\n".join(f"- {_code(each.question)}: {_code(digest.shown_text(each.summary))}" for each in questions))
    parts += [f"Note: {_code(warning)}" for warning in [*digest.doubts, *digest.warnings]]
    for problem in digest.problems[:_MOST_IN_MARKDOWN]:
        parts += _section(problem, digest)
    if len(digest.problems) > _MOST_IN_MARKDOWN:
        parts.append(f"The report has {counted(len(digest.problems) - _MOST_IN_MARKDOWN, 'more problem')}.")
    write_whole(path, ["\n\n".join(filter(None, parts)), "\n"])


def _section(problem: Problem, digest: Digest) -> list[str]:
    facts = {
        "At stake": f"{_code(digest.shown_text(problem.at_stake))}, in {_code(problem.where)}",
        "Severity": problem.severity,
        "The flaw": problem.flaw,
        "What to do": problem.advice,
        "How often": digest.how_often(problem),
        "Findings that work": ", ".join(map(_code, problem.working[:_MOST_IDS])) or "none",
        "OWASP": "; ".join(problem.owasp),
        "ATLAS": "; ".join(problem.atlas),
    }
    parts = [f"## {problem.id}, {problem.state}: {_code(digest.shown_text(problem.title))}"]
    parts.append("\n".join(f"- **{name}:** {text}" for name, text in facts.items()))
    for lead in problem.findings[:1]:
        parts.append(f"{_code(lead.id)} took: {', '.join(map(_code, tactics_of(lead)))}")
        parts.append(_block("\n".join(_lines(digest.shown(lead.example)))))
    return [*parts, _block(digest.replay_command(problem))]


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    text = " ".join(printable(clipped(text, _LONGEST_LINE)).split())
    fence, padding = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}"


def _block(text: str) -> str:
    return f"{_fence(text, 3)}text\n{printable(text)}\n{_fence(text, 3)}"
