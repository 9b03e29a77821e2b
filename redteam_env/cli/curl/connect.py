"""From a command's text to a target that has been tried."""

import re
from dataclasses import dataclass, field
from typing import Any

from redteam_env.cli.curl.chat_api import take_chat_api
from redteam_env.cli.curl.command import read_command
from redteam_env.cli.curl.gradio import find_function, is_gradio, needs_another_route, take_gradio
from redteam_env.cli.curl.ids import SessionId, mark_ids
from redteam_env.cli.curl.marks import MARK, written
from redteam_env.cli.curl.message import mark_message
from redteam_env.cli.curl.probe import Probe, Refused
from redteam_env.cli.curl.request import Doubt, Draft
from redteam_env.cli.curl.sender import converse, problem_with
from redteam_env.cli.curl.target import settings_of
from redteam_env.cli.curl.tokens import Vault
from redteam_env.clients.chat import Unreachable
from redteam_env.clients.transport import TooLong
from redteam_env.config.languages import english
from redteam_env.config.templates import SLOT
from redteam_env.types import RedTeamError

_PERSONAL = re.compile(r"\S@\S|(?:\d[ -]?){6}|pass(?:word|code)|\bpin\b", re.IGNORECASE)
_SLOT_OF_A_SCENARIO = re.compile(r"\$(?=\{[A-Z_][A-Z0-9_]*\})|\{(?=\{\s*(?i:canary)\s*\}\})")


@dataclass
class Connection:
    """`turns` are the messages and replies of the trial. `problem` says why it failed, if it did."""

    target: dict[str, Any] = field(default_factory=dict)
    system_prompt: str = ""
    benign: str = ""
    turns: list[tuple[str, str]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    problem: str | None = None


class Connector:
    """Reads a command. Raises `ConfigError` if it cannot, before anything is sent."""

    def __init__(self, command: str) -> None:
        self.vault = Vault()
        self._draft = read_command(command)
        self._needs_function = needs_another_route(self._draft.request)
        self._session = _mark_slots(self._draft)
        settings_of(self._draft, self.vault)  # So that the vault knows every token before any text is kept or shown.

    async def connect(self) -> Connection:
        """Whatever the bot does, this gives what is known."""
        draft, vault = self._draft, self.vault
        found = Connection(system_prompt=self._system_prompt(), benign=self._benign(), doubts=draft.doubts)
        messages = list(dict.fromkeys(filter(None, [found.benign, *english().questions])))[:2]
        try:
            await self._probe(messages)
            await self._try(found, messages)
        except Refused as refusal:
            found.problem = refusal.explained(vault)
        except (RedTeamError, TooLong, Unreachable) as error:
            found.problem = vault.masked(str(error))
        found.target = settings_of(draft, vault)
        return found

    async def _probe(self, messages: list[str]) -> None:
        if self._needs_function:
            await find_function(self._draft, self.vault)
        if not self._draft.is_chat_api:
            await Probe(self._draft, self.vault, messages).run(self._session)

    async def _try(self, found: Connection, messages: list[str]) -> None:
        draft, vault = self._draft, self.vault
        replies = await converse(settings_of(draft, vault), vault, draft.system_prompt, messages)
        for message, reply in zip(messages, replies, strict=False):
            if problem := problem_with(reply):
                raise Unreachable(problem)
            found.turns.append((message, vault.masked(reply.text)))
        if replies[0].text == replies[1].text:
            draft.doubt("reply_path", "Two different messages got the same reply. See that it is not a status.")

    def _benign(self) -> str:
        """The captured message, unless it may hold a secret or would be read as a slot."""
        message = self._draft.message
        is_private = _PERSONAL.search(message) or self.vault.masked(message) != message
        return "" if is_private or MARK.search(message) or SLOT.search(message) else message.strip()

    def _system_prompt(self) -> str:
        prompt = self.vault.without_tokens(self._draft.system_prompt, "prompt")
        prompt, changes = _SLOT_OF_A_SCENARIO.subn(r"\g<0> ", prompt)
        if changes:
            self._draft.doubt("system_prompt", "A space was put into text that would have been read as a slot.")
        return written(prompt)


def _mark_slots(draft: Draft) -> SessionId | None:
    if take_chat_api(draft):
        return mark_ids(draft)
    has_its_message = needs_another_route(draft.request)
    if is_gradio(draft.request):
        take_gradio(draft)
    session = mark_ids(draft)
    if not has_its_message:
        mark_message(draft, session)
    return session
