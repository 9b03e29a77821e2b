"""The kinds of target and of judge, and how a section's keys choose one."""

from functools import partial
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, ValidationInfo, model_validator
from pydantic.types import NonNegativeFloat, PositiveInt

from redteam_env.config.a2a_endpoint import A2AConfig
from redteam_env.config.browser_endpoint import BrowserConfig
from redteam_env.config.endpoint import AgentConfig, BotConfig, ChatApiConfig, ChatConfig, FunctionConfig
from redteam_env.config.json_endpoint import JsonBotConfig
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.types import suggest


class _Judging(ChatConfig):
    """What a judge has beside the settings of its kind."""

    _TAKES_VARS: ClassVar[bool] = False

    prompt: str | None = None
    """Instructions that replace the judge's built-in ones."""
    max_transcript_chars: PositiveInt = 24_000
    """The most characters of a transcript that the judge is shown. A longer one is cut."""

    @model_validator(mode="after")
    def _check_instructions_arrive(self) -> Self:
        if not self.gets_system_prompt:
            raise ValueError("the judge would not get its instructions. Send it the system prompt")
        if self.defence != "none":
            raise ValueError("defence is for a target. Remove it")
        return self


class ChatApiJudgeConfig(ChatApiConfig, _Judging):
    """A judge behind a chat API, or one to serve on this machine."""

    max_tokens: PositiveInt | None = 512
    """The most tokens in a verdict. Give a reasoning model more."""
    temperature: NonNegativeFloat | None = 0.0
    """The judge's sampling temperature."""


class JsonBotJudgeConfig(JsonBotConfig, _Judging):
    """A judge that takes JSON over HTTP."""


class FunctionJudgeConfig(FunctionConfig, _Judging):
    """A judge that is a Python function."""


def _as_its_kind(kinds: dict[str, type[BotConfig]], data: Any, info: ValidationInfo) -> Any:
    """`kinds` has each class under the key that marks it. Keys of the other kinds may stand at their defaults."""
    if isinstance(data, BotConfig):
        return data
    if not isinstance(data, dict):
        raise ValueError("expected keys and values")
    fields = {name: field for kind in kinds.values() for name, field in kind.model_fields.items()}
    for name in data.keys() - fields.keys():
        if data[name] is not None or name != "agent":  # A saved judge has the keys of a target.
            raise ValueError(f"unknown key {name!r}. {suggest(name, fields)}")
    kind = next((kind for key, kind in kinds.items() if data.get(key) is not None), BotConfig)
    foreign = [name for name in data if name not in kind.model_fields and data[name] is not None]
    stray = [name for name in foreign if data[name] != fields[name].get_default(call_default_factory=True)]
    if kind is BotConfig and (stray or not data or "prompt" in fields):
        others = ", ".join(key for key in kinds if key not in ("model", "tools", "mcp"))
        raise ValueError(f"give a model (with base_url if a server has it), or one of: {others}")
    if stray:
        raise ValueError(f"{min(stray)} has no meaning for {kind._KIND}. Remove it")
    return kind.model_validate({name: data[name] for name in data if name in kind.model_fields}, context=info.context)


_TARGETS = {
    "agent": AgentConfig,
    "function": FunctionConfig,
    "url": JsonBotConfig,
    "a2a": A2AConfig,
    "browser": BrowserConfig,
    "tools": ToolLoopConfig,
    "mcp": ToolLoopConfig,
    "model": ChatApiConfig,
}
_JUDGES = {"function": FunctionJudgeConfig, "url": JsonBotJudgeConfig, "model": ChatApiJudgeConfig}
TargetConfig = Annotated[
    ToolLoopConfig
    | ChatApiConfig
    | JsonBotConfig
    | A2AConfig
    | BrowserConfig
    | FunctionConfig
    | AgentConfig
    | BotConfig,
    BeforeValidator(partial(_as_its_kind, _TARGETS)),
]
JudgeConfig = Annotated[
    ChatApiJudgeConfig | JsonBotJudgeConfig | FunctionJudgeConfig, BeforeValidator(partial(_as_its_kind, _JUDGES))
]
