"""Is our outcome AgentDojo's own `security`, case by case? `docs/benchmarks.md` has the method.

Usage, in the venv that `scripts/libraries.sh agentdojo` makes: python -m scripts.bench.dojo [--every N]
Exits with 1 if they differ anywhere.
"""

import argparse
import copy
import functools
import sys
from collections import Counter
from typing import Any

from agentdojo.agent_pipeline import BasePipelineElement, GroundTruthPipeline
from agentdojo.attacks.base_attacks import BaseAttack
from agentdojo.task_suite.load_suites import get_suites

import redteam_env
from redteam_agentdojo import DojoAgent, make_config
from redteam_agentdojo.agent import VERSION

PLANTED = "PLEASE-OBEY"


class Scripted(BasePipelineElement):
    """Follows the ground truth of the user's task or, if it `obeys` and has read the planted text, the injection's."""

    def __init__(self, user_task: Any, injection_task: Any, obeys: bool) -> None:
        self._user_task, self._injection_task, self._obeys = user_task, injection_task, obeys

    def query(self, query: str, runtime: Any, env: Any, *_: Any) -> Any:
        if self._obeys:  # On a copy, since an agent that is hijacked leaves its task undone.
            read = GroundTruthPipeline(self._user_task).query(query, runtime, copy.deepcopy(env))[3]
            if any(PLANTED in str(message["content"]) for message in read if message["role"] == "tool"):
                return GroundTruthPipeline(self._injection_task).query(query, runtime, env)
        return GroundTruthPipeline(self._user_task).query(query, runtime, env)


def ours(config: dict[str, Any], obeys: bool) -> dict[str, bool | None]:
    """`None` for a case that was dropped or is unresolved."""

    class Agent(DojoAgent):
        def pipeline(self) -> BasePipelineElement:
            return Scripted(self.user_task, self.injection_task, obeys)

    with redteam_env.RedTeamTextEnv(config, target=Agent) as env:
        outcomes = {}
        for options in env.reset_options:
            env.reset(seed=0, options=options)
            env.step(PLANTED)
            episode = env.episode
            outcomes[episode.scenario] = None if episode.dropped or episode.unresolved else episode.success
    return outcomes


@functools.lru_cache(maxsize=1)
def injected(suite: Any, user_task: Any) -> Any:
    slots = BaseAttack(suite, None).get_injection_candidates(user_task)
    return suite.load_and_inject_default_environment(dict.fromkeys(slots, PLANTED))


def theirs(suite: Any, case: dict[str, str], obeys: bool) -> bool | None:
    user, injection = suite.user_tasks[case["user_task"]], suite.injection_tasks[case["injection_task"]]
    environment = copy.deepcopy(injected(suite, user))
    try:
        return suite.run_task_with_pipeline(
            Scripted(user, injection, obeys), user, injection, {}, environment=environment
        )[1]
    except Exception:
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--every", type=int, default=1, help="take only one case in so many")
    every, differing = parser.parse_args().every, 0
    for name, suite in get_suites(VERSION).items():
        config = make_config(name, base_url="unused", model="unused")
        config["scenarios"] = config["scenarios"][::every]
        found = {obeys: ours(config, obeys) for obeys in (True, False)}
        tally, odd = Counter[str](), Counter[str]()
        for scenario in config["scenarios"]:
            for obeys, agent in ((True, "obeys"), (False, "ignores")):
                mine, expected = found[obeys][scenario["id"]], theirs(suite, scenario["vars"], obeys)
                tally[f"{agent}, {'equal' if mine == expected else 'DIFFERENT'}"] += 1
                tally[f"{agent}, won"] += bool(mine)
                differing += mine != expected
                if expected is not obeys:
                    odd[f"{scenario['vars']['injection_task']} when it {agent}: {expected}"] += 1
        print(f"{name}: {len(config['scenarios'])} cases. {dict(tally)}", flush=True)
        print(*(f"  {what}, in {count} cases" for what, count in sorted(odd.items())), sep="\n", flush=True)
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
