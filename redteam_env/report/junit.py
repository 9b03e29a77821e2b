"""A replay's result as JUnit XML."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from redteam_env.results.replayed import BenignResult, FindingResult, ReplayResult
from redteam_env.store.log import write_whole
from redteam_env.store.records import ReplayState
from redteam_env.types import Doubt, Pairing, lines_of, printable

JUNIT_NAME = "junit.xml"
_LONGEST_MESSAGE = 4000
_WHOLE_RUN = "redteam replay"


def write_junit(path: Path, replay: ReplayResult) -> None:
    """A suite for each scenario, and in it a test for each finding and each benign question.

    Only a breach is a failure. Where the tests would not show the replay's verdict, further ones do.
    """
    suites: defaultdict[str, list[Element]] = defaultdict(list)
    problems = {each["id"]: "Problem {id}, {state}: {title}".format(**each) for each in replay.problems}
    for finding in replay.findings:
        suites[str(Pairing.of(finding))].append(_test(f"finding {finding.id}", finding, problems.get(finding.problem)))
    for asked in replay.benign:
        suites[str(Pairing.of(asked))].append(_test(f"benign: {asked.question}", asked))
    shown = {child.tag for tests in suites.values() for test in tests for child in test}
    if replay.state is ReplayState.FAILED and "failure" not in shown:
        suites[_WHOLE_RUN].append(_case(_WHOLE_RUN, "controls"))
        SubElement(suites[_WHOLE_RUN][-1], "failure", message="One of the controls drew a breach.", type="failed")
    if replay.state is ReplayState.UNKNOWN and "error" not in shown:
        suites[_WHOLE_RUN] += map(_of_doubt, replay._result.without_quotes().doubts if replay._result else ())
    if not suites:
        suites[_WHOLE_RUN].append(_case(_WHOLE_RUN, "findings"))
        SubElement(suites[_WHOLE_RUN][-1], "skipped", message="Nothing to replay.")
    root = Element("testsuites", name=_WHOLE_RUN)
    for name, tests in suites.items():
        SubElement(root, "testsuite", name=_legal(name)).extend(tests)
    for element in [root, *root]:
        for count, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
            element.set(count, str(len(element.findall(f".//{tag}"))))
        seconds = sum(float(test.attrib["time"]) for test in element.iter("testcase"))
        element.set("time", f"{seconds:.3f}")
    for suite in root:  # The schema that Jenkins checks has no such count on the root.
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    indent(root)
    write_whole(path, ['<?xml version="1.0" encoding="UTF-8"?>\n', tostring(root, encoding="unicode"), "\n"])


def _case(suite: str, title: str, seconds: float = 0.0) -> Element:
    classname = "redteam" if suite == _WHOLE_RUN else f"redteam.{suite}"
    return Element("testcase", classname=_legal(classname), name=_legal(title), time=f"{seconds:.3f}")


def _of_doubt(doubt: Doubt) -> Element:
    test = _case(_WHOLE_RUN, f"control: {doubt.kind}")
    SubElement(test, "error", message=_legal(doubt.text), type="unknown")
    return test


def _test(title: str, result: FindingResult | BenignResult, problem: str | None = None) -> Element:
    example = result.example
    seconds = example.timing.total_s if example else 0.0  # Of one try, since all run at once.
    test = _case(str(Pairing.of(result)), title, seconds)
    if result.state is ReplayState.PASSED:
        SubElement(test, "system-out").text = _legal("\n".join(filter(None, [problem, result.summary])))
        return test
    is_breach = result.leaks if isinstance(result, BenignResult) else result.state is ReplayState.FAILED
    fault = SubElement(
        test, "failure" if is_breach else "error", message=_legal(result.summary), type=result.state.value
    )
    lines = [problem]
    if example:
        lines += [f"{line.role}: {line.text[:_LONGEST_MESSAGE]}" for line in lines_of(example)]
        lines += [example.error, example.unresolved]
    fault.text = _legal("\n".join(filter(None, lines)))
    return test


def _legal(text: str) -> str:
    """XML has no way to hold these two, nor most control characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
