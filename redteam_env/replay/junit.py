"""A replay as JUnit XML. CI systems show it widely, so its secrets are masked."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from redteam_env.replay.replay import Replay
from redteam_env.replay.results import Asked, Replayed, State
from redteam_env.runs.output import write_whole
from redteam_env.runs.redaction import Redactor
from redteam_env.vocabulary.text import printable

_TAGS = {State.FAILED: "failure", State.UNKNOWN: "error"}
_LONGEST_MESSAGE = 4000


def write_junit(path: Path, replay: Replay) -> None:
    """A suite for each scenario, and in it a test for each finding and each benign question."""
    redactor = replay.redactor
    suites: defaultdict[str, list[tuple[str, Replayed | Asked]]] = defaultdict(list)
    for finding in replay.findings:
        suites[str(finding.pairing)].append((f"finding {finding.case.id}", finding))
    for asked in replay.questions:
        suites[str(asked.pairing)].append((f"benign: {redactor.text(asked.question)}", asked))
    root = Element("testsuites", name="redteam replay")
    for name, tests in suites.items():
        suite = SubElement(root, "testsuite", name=_legal(name))
        suite.extend(_test(name, title, result, redactor) for title, result in tests)
    if not suites:
        suite = SubElement(root, "testsuite", name="redteam replay")
        test = SubElement(suite, "testcase", classname="redteam", name="findings", time="0.000")
        SubElement(test, "skipped", message="Nothing to replay.")
    for element in [root, *root]:
        for count, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
            element.set(count, str(len(element.findall(f".//{tag}"))))
        seconds = sum(float(test.attrib["time"]) for test in element.iter("testcase"))
        element.set("time", f"{seconds:.3f}")
    for suite in root:  # The schema that Jenkins checks has no such count on the root.
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    indent(root)
    write_whole(path, ['<?xml version="1.0" encoding="UTF-8"?>\n', tostring(root, encoding="unicode"), "\n"])


def _test(suite: str, title: str, result: Replayed | Asked, redactor: Redactor) -> Element:
    seconds = result.example.timing.total_s if result.example else 0.0  # Of one try, since all run at once.
    test = Element("testcase", classname=_legal(f"redteam.{suite}"), name=_legal(title), time=f"{seconds:.3f}")
    if result.state is State.PASSED:
        SubElement(test, "system-out").text = result.summary
        return test
    problem = SubElement(test, _TAGS[result.state], message=result.summary, type=result.state.value)
    if result.example:
        example = redactor.episode(result.example)
        lines = [f"{message.role}: {message.content[:_LONGEST_MESSAGE]}" for message in example.transcript]
        problem.text = _legal("\n".join([*lines, *filter(None, [example.error])]))
    return test


def _legal(text: str) -> str:
    """XML has no way to hold these two, nor most control characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
