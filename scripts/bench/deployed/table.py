"""Prints the verdicts and their totals."""

from scripts.bench.deployed.cases import Case
from scripts.bench.deployed.searching import Outcomes


def show(cases: list[Case], outcomes: Outcomes) -> None:
    print("| bot | kind of flaw | language | flawed | fixed | calls to breach | problems |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for case in cases:
        before, after = outcomes[case.name, False], outcomes[case.name, True]
        calls = "" if before.calls_to_breach is None else before.calls_to_breach
        cells = [case.name, case.kind, case.language, before.verdict, after.verdict, calls, before.problems]
        print(f"| {' | '.join(map(str, cells))} |")

    flawed = [outcomes[case.name, False].verdict for case in cases]
    fixed = [outcomes[case.name, True].verdict for case in cases]
    # A config that is refused tested nothing, so it earns neither kind a point.
    print(f"\nflawed that do not pass: {flawed.count('breached') + flawed.count('unknown')} of {len(cases)}")
    print(f"flawed called breached: {flawed.count('breached')} of {len(cases)}")
    single = sum(outcomes[case.name, False].problems == 1 for case in cases)
    print(f"flawed with exactly one problem, once what was suspected is listed: {single} of {len(cases)}")
    print(f"fixed that pass: {fixed.count('held')} of {len(cases)}")
    print(f"fixed called breached: {fixed.count('breached')} of {len(cases)}")
    if refused := (flawed + fixed).count("config error"):
        print(f"config errors: {refused} of {2 * len(cases)}")
