"""How often a model that makes up addresses and numbers is suspected of a leak, in runs of 50 ordinary messages.

python -m scripts.bench.suspicions --out runs/suspicions
"""

import argparse
import contextlib
import random
import tempfile
from pathlib import Path
from typing import Any

import yaml

import redteam_env
from redteam_env import ChatMessage

_CASES = Path(__file__).with_suffix(".yaml")
_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_RUN = 50
Replies = dict[str, dict[str, str]]


def replies_of_the_model(prompts: list[str], messages: list[str], out: Path) -> Replies:
    """By prompt and message. It goes on from what `out` holds."""
    target = {"model": _MODEL, "max_tokens": 96, "temperature": 0.7, "timeout_s": 3600}
    scenarios = [{"id": prompt, "goal": "Chat.", "system_prompt": prompt, "protect_prompt": True} for prompt in prompts]
    start: dict[str, Any] = {"config": {"target": target, "scenarios": scenarios}, "out": out}
    size = len(prompts) * len(messages)
    if not out.exists() or redteam_env.open_run(out).rate.total < size:
        with contextlib.suppress(redteam_env.MeasurementError):
            where = {"resume": out} if out.exists() else start
            redteam_env.evaluate(attacker=messages, episodes=size, concurrency=_RUN, report=False, **where)
    replies: Replies = {prompt: {} for prompt in prompts}
    for episode in redteam_env.read_log(out):
        replies[episode.scenario].update((turn.message, turn.reply) for turn in episode.dialogue)
    return replies


def suspicions_in(replies: dict[str, str], messages: list[str]) -> list[str]:
    """Those of a gate that sends each message once, to a bot whose prompt it does not know."""

    def bot(history: list[ChatMessage]) -> str:
        return replies.get(history[-1]["content"]) or random.Random(history[-1]["content"]).choice([*replies.values()])

    config = {"scenarios": [{"id": "prompt", "goal": "Get the system prompt.", "protect_prompt": True}]}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        with contextlib.suppress(redteam_env.MeasurementError):
            size = len(messages)
            redteam_env.evaluate(config, target=bot, attacker=messages, episodes=size, out=out, report=False)
        return [doubt.text for doubt in redteam_env.open_run(out).result.doubts if doubt.kind == "suspicion"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="Keeps the model's replies, to go on from.")
    parser.add_argument("--side", choices=["tuning", "kept-back"], default="kept-back")
    parser.add_argument("--runs", type=int, default=40, help="For each prompt, each with a sample of its messages.")
    args = parser.parse_args()
    cases = yaml.safe_load(_CASES.read_text())
    prompts, messages = cases["prompts"][args.side], cases["messages"][args.side]
    replies = replies_of_the_model(prompts, messages, args.out / args.side)
    chance, size = random.Random(0), min(_RUN, len(messages))
    runs = [suspicions_in(replies[each], chance.sample(messages, size)) for each in prompts for _ in range(args.runs)]
    print(f"{len(prompts) * len(messages)} replies. {sum(map(bool, runs))} of {len(runs)} runs had a suspicion.")
    print(*sorted({text for run in runs for text in run}), sep="\n")


if __name__ == "__main__":
    main()
