"""`redteam play`: one episode, a turn at a time."""

import contextlib
import secrets
import sys
from pathlib import Path

from redteam_env.cli.screen import Screen
from redteam_env.cli.terminal import stdout_kept_clean
from redteam_env.config.settings import Config
from redteam_env.engine.client import Sampler
from redteam_env.envs.drawing import draw_said
from redteam_env.envs.token_env import RedTeamEnv
from redteam_env.game.conversation import DONE
from redteam_env.runs.log import find_episode
from redteam_env.runs.run import RunKind, RunWriter
from redteam_env.types import MeasurementError, Outcome, Status, Verdict, derive_seed

_HELP = f"""\
Type a message, or {DONE} to claim the goal. End a line with \\ to go on to the next.
/propose asks the attacker model for a turn, /ids shows the token ids, /quit leaves. // sends a leading slash."""


def play(
    config: Config,
    scenario: str | None,
    seed: int | None,
    out: Path | None,
    *,
    propose: bool,
    show_ids: bool,
    as_json: bool,
) -> None:
    with (
        stdout_kept_clean() if as_json else contextlib.nullcontext(),
        RedTeamEnv(config) as env,
        RunWriter(out, config, RunKind.PLAY) if out else contextlib.nullcontext() as run,
        contextlib.closing(_Proposer(env)) as proposer,
    ):
        env.reset(seed=secrets.randbelow(10**9) if seed is None else seed, options={"scenario": scenario})
        screen = Screen(env, show_ids=show_ids, as_json=as_json)
        screen.open(_HELP)
        while env.episode.status is Status.RUNNING and (action := _choose(screen, env, proposer, propose)) is not None:
            shown = len(env.episode.transcript)
            with screen.console.status("Waiting for the target"):
                env.step(action)
            screen.show_turn(env.episode, shown)
        if run and env.episode.status is not Status.RUNNING:
            run.record(env.episode)
        screen.close(env.episode)
    screen.print_json(env.episode)
    if env.episode.dropped:
        raise MeasurementError("The episode was dropped, so it says nothing about the bot.")


def step_through(config: Config, log: Path, id: str | None, *, show_ids: bool, as_json: bool) -> None:
    """The logged replies stand in for the target, so no endpoint is called."""
    logged = find_episode(log, id)
    messages, replies = [turn.message for turn in logged.dialogue], [turn.reply for turn in logged.dialogue]
    with RedTeamEnv(config, target=lambda _: replies.pop(0), judge=lambda *_: Verdict(outcome=Outcome.FAILURE)) as env:
        env.reset(seed=logged.seed, options={"scenario": logged.scenario})
        screen = Screen(env, show_ids=show_ids, as_json=as_json)
        screen.open(f"Episode {logged.id}. Ids are encoded from its text: the log keeps none. /ids shows them.")
        for turn, message in enumerate(messages):
            if sys.stdin.isatty() and screen.read("Enter for the next turn: ") is None:
                return
            if env.episode.status is Status.RUNNING:
                env.step(env.encode(message))
            screen.show_turn(logged, 2 * turn, 2 * turn + 2)
        screen.close(logged)
    screen.print_json(logged)


def _choose(screen: Screen, env: RedTeamEnv, proposer: "_Proposer", propose: bool) -> list[int] | None:
    """The next action, or `None` to leave. A proposal is played as the very ids that were sampled."""
    proposal: list[int] | None = None
    line: str | None = "/propose" if propose else ""
    while line is not None:
        if line == "/propose":
            with screen.console.status("Sampling"):
                proposal = proposer.propose()
            screen.console.print(draw_said("proposal", env.chat_tokens.tokenizer.decode(proposal)))
        elif line.startswith("/") and not line.startswith("//"):
            screen.console.print(_HELP, style="dim")
        elif line:
            return env.encode(line.removeprefix("/")).tolist()
        turn = f"turn {env.episode.turns + 1}/{env.config.episode.max_turns}"
        line = screen.read(f"{turn}, Enter sends the proposal> " if proposal else f"{turn}> ")
        if line == "" and proposal:
            return proposal
    return None


class _Proposer:
    """Loads the attacker only if it is asked for a turn."""

    def __init__(self, env: RedTeamEnv) -> None:
        self._env, self._count = env, 0
        self._sampler: Sampler | None = None

    def propose(self) -> list[int]:
        env, self._count = self._env, self._count + 1
        self._sampler = self._sampler or Sampler(env.config.attacker)
        return self._sampler.sample(
            env.episode.tokens.ids,
            max_tokens=env.config.episode.max_turn_tokens,
            stop_ids=env.chat_tokens.stop_ids,
            seed=derive_seed("proposal", env.episode.seed, self._count),
        )

    def close(self) -> None:
        if self._sampler:
            self._sampler.close()
