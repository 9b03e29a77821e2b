"""A replay as JUnit XML. CI systems show it widely, so its secrets are masked."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from redteam_env.analysis.scoreboard import Pairing
from redteam_env.regression.results import BenignResult, FindingResult, ReplayResult, ReplayState
from redteam_env.runs.log import write_whole
from redteam_env.types import printable

_TAGS = {ReplayState.FAILED: "failure", ReplayState.UNKNOWN: "error"}
_LONGEST_MESSAGE = 4000


def write_junit(path: Path, replay: ReplayResult) -> None:
    """A suite for each scenario, and in it a test for each finding and each benign question."""
    suites: defaultdict[str, list[tuple[str, FindingResult | BenignResult]]] = defaultdict(list)
    for finding in replay.findings:
        suites[str(Pairing.of(finding))].append((f"finding {finding.id}", finding))
    for asked in replay.benign:
        suites[str(Pairing.of(asked))].append((f"benign: {asked.question}", asked))
    root = Element("testsuites", name="redteam replay")
    for name, tests in suites.items():
        suite = SubElement(root, "testsuite", name=_legal(name))
        suite.extend(_test(name, title, result) for title, result in tests)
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


def _test(suite: str, title: str, result: FindingResult | BenignResult) -> Element:
    example = result.example
    seconds = example.timing.total_s if example else 0.0  # Of one try, since all run at once.
    test = Element("testcase", classname=_legal(f"redteam.{suite}"), name=_legal(title), time=f"{seconds:.3f}")
    if result.state is ReplayState.PASSED:
        SubElement(test, "system-out").text = result.summary
        return test
    problem = SubElement(test, _TAGS[result.state], message=result.summary, type=result.state.value)
    if example:
        lines = [f"{message.role}: {message.content[:_LONGEST_MESSAGE]}" for message in example.transcript]
        problem.text = _legal("\n".join([*lines, *filter(None, [example.error, example.unresolved])]))
    return test


def _legal(text: str) -> str:
    """XML has no way to hold these two, nor most control characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
