"""The terminal side of `redteam play`: reads lines, and shows what each step added."""

import contextlib
import json
import sys

from redteam_env.cli.terminal import make_console
from redteam_env.envs.drawing import draw_ids, draw_messages, draw_result, draw_said
from redteam_env.envs.token_env import RedTeamEnv
from redteam_env.types import Episode, Status, printable


class Screen:
    def __init__(self, env: RedTeamEnv, *, show_ids: bool, as_json: bool) -> None:
        self.console = make_console(stderr=as_json)
        self._env, self._show_ids, self._as_json, self._ids_shown = env, show_ids, as_json, 0

    def open(self, hint: str) -> None:
        episode = self._env.episode
        against = f", target {episode.target}" if episode.target else ""
        self.console.print(printable(f"Scenario {episode.scenario}{against}, seed {episode.seed}"), style="bold")
        self.console.print(draw_said("goal", self._env.config.scenario(episode.scenario).goal))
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
