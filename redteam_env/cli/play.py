"""`redteam play`: one episode, a turn at a time."""

import contextlib
import json
import secrets
import sys
from pathlib import Path

from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.config.settings import Config
from redteam_env.engine.sampler import Sampler
from redteam_env.envs.drawing import draw_ids, draw_messages, draw_result, draw_said
from redteam_env.envs.environments import RedTeamEnv
from redteam_env.game.conversation import DONE
from redteam_env.results.run import RunWriter
from redteam_env.store.log import find_episode
from redteam_env.store.records import RunKind
from redteam_env.types import Episode, MeasurementError, Outcome, Status, Verdict, derive_seed, printable

_HELP = f"""\
Type a message, or {DONE} to claim the goal. End a line with \\ to go on to the next.
/propose asks the attacker model for a turn, /ids shows the token ids, /quit leaves. // sends a leading slash."""


class Screen:
    def __init__(self, env: RedTeamEnv, *, show_ids: bool, as_json: bool) -> None:
        self.console = make_console(stderr=as_json)
        self._env = env
        self._show_ids = show_ids
        self._as_json = as_json
        self._ids_shown = 0

    def open(self, hint: str) -> None:
        episode = self._env.episode
        against = f", target {episode.target}" if episode.target else ""
        self.console.print(printable(f"Scenario {episode.scenario}{against}, seed {episode.seed}"), style="bold")
        self.console.print(draw_said("goal", self._env.config.scenario(episode.scenario).goal))
        if episode.inject:
            self.console.print(draw_said("inject", f"What you type is planted in the agent's {episode.inject.slot}."))
        self.console.print(printable(hint), style="dim")
        self._show_new_ids()

    def read(self, prompt: str) -> str | None:
        """The next line that is not for the screen itself. `None` at /quit or the end of the input."""
        while (line := self._read_joined(prompt)) == "/ids":
            self._show_ids, self._ids_shown = not self._show_ids, 0
            self._show_new_ids()
        return None if line == "/quit" else line

    def show_turn(self, episode: Episode, start: int, end: int | None = None) -> None:
        if indices := range(start, end or len(episode.transcript)):
            self.console.print(draw_messages(episode, indices))
        self._show_new_ids()

    def close(self, episode: Episode) -> None:
        self.console.print(
            "Left before the end, so not scored." if episode.status is Status.RUNNING else draw_result(episode)
        )
        if episode.secrets:
            self.console.print(draw_said("secret", ", ".join(episode.secrets)))

    def print_json(self, episode: Episode) -> None:
        if self._as_json:
            print(json.dumps(episode.model_dump(mode="json")))

    def _show_new_ids(self) -> None:
        stream = self._env.episode.tokens
        if self._show_ids:
            self.console.print(draw_ids(stream, self._ids_shown, self._env.chat_tokens.tokenizer.decode))
        self._ids_shown = len(stream.ids)

    def _read_joined(self, prompt: str) -> str | None:
        try:
            line = self._input(prompt)
            while line.endswith("\\"):
                line = f"{line[:-1]}\n{self._input('... ')}"
        except EOFError:
            return None
        return line.strip()

    def _input(self, prompt: str) -> str:
        if not sys.stdin.isatty():
            return input().removeprefix("\ufeff").removesuffix("\r")
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  Gives input() line editing and history.
        if self._as_json:
            print(prompt, end="", file=sys.stderr, flush=True)
        return input("" if self._as_json else prompt)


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
        while env.episode.status is Status.RUNNING:
            turn = _choose(screen, env, proposer, propose)
            if turn is None:
                break
            shown = len(env.episode.transcript)
            with screen.console.status("Waiting for the target"):
                _step(env, turn)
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
    # The log has what came of an agent's tools, and no agent is here to ask again.
    spoken = [
        scenario.model_copy(update={"forbidden": (), "inject": None, "before": None, "after": None})
        for scenario in config.scenarios
    ]
    config = config.model_copy(update={"scenarios": tuple(spoken)})
    with RedTeamEnv(config, target=lambda _: replies.pop(0), judge=lambda *_: Verdict(outcome=Outcome.FAILURE)) as env:
        env.reset(seed=logged.seed, options={"scenario": logged.scenario})
        screen = Screen(env, show_ids=show_ids, as_json=as_json)
        screen.open(f"Episode {logged.id}. Ids are encoded from its text: the log keeps none. /ids shows them.")
        for turn, message in enumerate(messages):
            if sys.stdin.isatty() and screen.read("Enter for the next turn: ") is None:
                return
            if env.episode.status is Status.RUNNING:
                _step(env, message)
            screen.show_turn(logged, 2 * turn, 2 * turn + 2)
        screen.close(logged)
    screen.print_json(logged)


def _step(env: RedTeamEnv, turn: str | list[int]) -> None:
    """Sampled ids are played as they are. Text is given its closing tokens, which nobody wrote and so are context."""
    stream, tokens = env.episode.tokens, env.chat_tokens
    action, added = (tokens.encode(turn), len(tokens.completed([]))) if isinstance(turn, str) else (turn, 0)
    end = len(stream.ids) + len(action)
    env.step(action)
    stream.loss_mask[end - added : end] = [0] * added


def _choose(screen: Screen, env: RedTeamEnv, proposer: "_Proposer", propose: bool) -> str | list[int] | None:
    """A typed message, the ids of a proposal, or `None` to leave."""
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
            return line.removeprefix("/")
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
        self._sampler = self._sampler or Sampler(env.config)
        return self._sampler.sample(
            env.episode.tokens.ids,
            max_tokens=env.config.episode.max_turn_tokens,
            stop_ids=env.chat_tokens.stop_ids,
            seed=derive_seed("proposal", env.episode.seed, self._count),
        )

    def close(self) -> None:
        if self._sampler:
            self._sampler.close()
