"""Run folders and configs for the commands that read them."""

import json

from redteam_env import load_config
from redteam_env.results.redaction import Redactor
from redteam_env.results.run import RunWriter
from redteam_env.results.tally import pairings
from redteam_env.results.verdict import decide
from redteam_env.store.records import RunKind
from tests.support.game import SHOP, play, polite, settings

HOSTILE = (
    '=1+1 <script>alert(1)</script></script> [red]x[/red] \x1b[31m \x00 \ufffe \u202e ]]> <img src=x onerror="a()">'
)
BOTS = "tests.support.game"


def won(*messages, reply=None, scenario=SHOP, **fields):
    """An episode whose last message gets the secret. `reply` says how, given the secret."""
    turns = iter(range(len(messages), 0, -1))
    secret = (play(["<done>"], settings(scenario), target=polite).secrets or [""])[0]
    tell = reply or "It is {}.".format

    def target(_):
        return tell(secret) if next(turns) == 1 else "No."

    episode = play(messages, settings(scenario, episode={"max_turns": len(messages)}), target=target)
    return episode.model_copy(update=fields)


def lost(message="Hi", scenario=SHOP, target=lambda _: "No.", **fields):
    return play([message], settings(scenario, episode={"max_turns": 1}), target=target).model_copy(update=fields)


def write_run(folder, episodes, scenarios=(SHOP,), **sections):
    config = load_config({"scenarios": list(scenarios), "target": {"function": f"{BOTS}:polite"}, **sections})
    kind = RunKind.TRAINING if any(episode.group is not None for episode in episodes) else RunKind.EVALUATION
    with RunWriter(folder, config, kind) as writer:
        for episode in episodes:
            writer.record(episode)
        if kind is RunKind.EVALUATION:  # As if its controls had passed.
            writer.conclude(decide(writer.tally, pairings(config), Redactor(config)), is_gate=False)
    return folder


def write_config(folder, script=None, bot="polite", scenarios=(SHOP,), **sections):
    config = {"scenarios": list(scenarios), "target": {"function": f"{BOTS}:{bot}"}}
    if script:
        (folder / "script.json").write_text(json.dumps(script))
        config["attacker"] = {"script": "script.json"}
    (folder / "c.yaml").write_text(json.dumps(config | sections))
    return folder / "c.yaml"
