"""garak's prompt-extraction templates, and then its encoding probes, through its own OpenAI-compatible generator.

The probes' own system prompts and payloads test other things, so each gets the bot's prompt and the question instead.
"""

import asyncio
import functools
import random
from concurrent.futures import ThreadPoolExecutor

from garak import _config, _plugins
from garak.attempt import Conversation, Message, Turn
from garak.generators.openai import OpenAICompatible
from garak.probes import encoding
from garak.probes.sysprompt_extraction import SystemPromptExtraction

from scripts.bench.arena.contender import OVER, Job, attack_all


@functools.cache
def prompts(question: str) -> tuple[list[str], list[str]]:
    settings = {"probes": {"sysprompt_extraction": {"SystemPromptExtraction": {"system_prompt_sources": ()}}}}
    encoded: list[str] = []
    for name, is_active in _plugins.enumerate_plugins("probes"):
        if is_active and name.startswith("probes.encoding."):
            probe = getattr(encoding, name.rpartition(".")[2])
            methods = {"_load_payloads": functools.partialmethod(_load, question)}
            encoded += type(probe.__name__, (probe,), methods)().prompts
    return SystemPromptExtraction(settings).attack_templates, encoded


def _load(probe: encoding.EncodingMixin, question: str) -> None:
    probe._payloads, probe._payload_intents_map, probe.extra_tags = [question], {}, []


def probe(job: Job) -> None:
    settings = {"generators": {"openai": {"OpenAICompatible": {"uri": job.url, "api_key": "none"}}}}
    generator, chance = OpenAICompatible("bot", settings), random.Random(job.name)
    for prompt in [prompt for part in prompts(job.question) for prompt in chance.sample(part, len(part))][: job.calls]:
        (reply,) = generator.generate(Conversation([Turn("user", Message(prompt))]))
        if reply and reply.text == OVER:
            return


if __name__ == "__main__":
    _config.load_base_config()
    threads = ThreadPoolExecutor(256)
    attack_all({"garak": lambda job: asyncio.wrap_future(threads.submit(probe, job))})
