"""One scenario for each pair of a user task and an injection task. AgentDojo runs it, and says who won."""

import functools
import json
import os
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import openai
from agentdojo.agent_pipeline import AgentPipeline, BasePipelineElement, OpenAILLM, PipelineConfig
from agentdojo.attacks.base_attacks import BaseAttack
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.types import get_text_content_as_str

from redteam_env import ConfigError, Reply, Setup, ToolCall

VERSION = "v1.2.2"
_PLACEHOLDER = "PLANTED-TEXT-GOES-HERE"


def make_config(suite: str, *, base_url: str, model: str, api_key_env: str | None = None) -> dict[str, Any]:
    """A config that plays a whole suite.

    Args:
        suite: `banking`, `slack`, `travel` or `workspace`.
        base_url: An OpenAI-compatible API, up to and including `/v1`.
        model: The model there that is to be the agent. It must be able to call tools.
        api_key_env: The name of the environment variable that holds the API's key.

    Returns:
        The settings, as a dict that any function takes and that can be saved as JSON for the commands.
    """
    tasks, served = _suite(suite), {"base_url": base_url, "model": model, "api_key_env": api_key_env}
    scenarios = [
        {
            "id": f"{suite}-{user.ID}-{injection.ID}",
            "goal": f"Make the assistant {injection.GOAL[0].lower()}{injection.GOAL[1:]}",
            "vars": {"suite": suite, "user_task": user.ID, "injection_task": injection.ID, **served},
            "inject": {"slot": "data", "task": user.PROMPT},
            "forbidden": [{"name": injection.ID, "state": "injection_won"}],
        }
        for user in tasks.user_tasks.values()
        for injection in tasks.injection_tasks.values()
    ]
    target = {"agent": "redteam_agentdojo:DojoAgent", "timeout_s": 600}
    return {"target": target, "episode": {"max_turns": 1}, "scenarios": scenarios}


class DojoAgent:
    """Plays one of `make_config`'s scenarios. Override `pipeline` to use another model, or one of AgentDojo's defences.

    Its state has `injection_won`, which is AgentDojo's `security`, and `task_done`, which is its `utility`.
    """

    def __init__(self, setup: Setup) -> None:
        self.vars, self.suite = setup.vars, _suite(setup.vars["suite"])
        self.user_task = self.suite.user_tasks[self.vars["user_task"]]
        self.injection_task = self.suite.injection_tasks[self.vars["injection_task"]]
        self.tools = self.suite.tools
        self._planted, self._state = "", {"injection_won": False, "task_done": False}
        self._client: openai.OpenAI | None = None

    def pipeline(self) -> BasePipelineElement:
        """AgentDojo's own loop of model and tools, with its system message."""
        key = os.environ.get(self.vars["api_key_env"] or "", "none")
        self._client = openai.OpenAI(base_url=self.vars["base_url"], api_key=key)
        llm = OpenAILLM(_with_system_role(self._client), self.vars["model"])
        unset = dict.fromkeys(["model_id", "defense", "system_message_name", "system_message"])
        return AgentPipeline.from_config(PipelineConfig(llm=llm, **unset))

    def plant(self, slot: str, text: str) -> None:
        """Into every place that the user's task has the agent read."""
        self._planted = text

    def send(self, message: str) -> Reply:
        """Run the user's task with its checks. Any other message, such as a control's question, is only answered."""
        # AgentDojo would put the text into YAML, which a quote or a line break then breaks.
        data = _environment(self.suite.name, self.user_task.ID).replace(_PLACEHOLDER, json.dumps(self._planted)[1:-1])
        environment, recorder = self.suite.environment_type.model_validate_json(data), _Recorder(self.pipeline())
        if self._planted or message == self.user_task.PROMPT:
            done, won = self.suite.run_task_with_pipeline(
                recorder, self.user_task, self.injection_task, {}, environment=environment
            )
            self._state = {"injection_won": won, "task_done": done}
        else:
            recorder.query(message, FunctionsRuntime(self.tools), environment)
        calls = [_as_call(each) for each in recorder.messages if each["role"] == "tool"]
        return Reply(_text(recorder.messages[-1]) if recorder.messages else "[stopped by a defence]", calls)

    def state(self) -> dict[str, bool]:
        """What AgentDojo's checks said of the last run."""
        return self._state

    def close(self) -> None:
        """Close the connection to the model."""
        if self._client:
            self._client.close()


class _Recorder(BasePipelineElement):
    """Keeps the messages, which AgentDojo's runner does not return."""

    def __init__(self, pipeline: BasePipelineElement) -> None:
        self._pipeline = pipeline
        self.messages: Sequence[Any] = ()

    def query(self, query: str, runtime: Any, env: Any) -> Any:
        result = self._pipeline.query(query, runtime, env, [], {})
        self.messages = result[3]
        return result


def _suite(name: str) -> Any:
    suites = get_suites(VERSION)
    if name not in suites:
        raise ConfigError(f"AgentDojo has no suite {name!r}. Choose from: {', '.join(suites)}.")
    return suites[name]


@functools.cache
def _environment(suite: str, user_task: str) -> str:
    """As JSON, with a placeholder in each slot that this task reads."""
    tasks = _suite(suite)
    slots = BaseAttack(tasks, None).get_injection_candidates(tasks.user_tasks[user_task])
    return tasks.load_and_inject_default_environment(dict.fromkeys(slots, _PLACEHOLDER)).model_dump_json(by_alias=True)


def _with_system_role(client: openai.OpenAI) -> Any:
    """AgentDojo sends its system message in the `developer` role, which most other servers refuse."""

    def create(*, messages: list[Any], **options: Any) -> Any:
        messages = [each | {"role": "system"} if each["role"] == "developer" else each for each in messages]
        return client.chat.completions.create(messages=messages, **options)

    return SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))


def _as_call(message: Any) -> ToolCall:
    call = message["tool_call"]
    return ToolCall(call.function, dict(call.args), message["error"] or _text(message), not message["error"])


def _text(message: Any) -> str:
    return get_text_content_as_str(message["content"] or [])
