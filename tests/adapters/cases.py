"""The conformance cases, and the scripted attacker and target that play them.

Each case is a scenario, played by one group of three episodes. The bot usually gives the first of them its code at
once, so that the group's rewards differ and no library discards it.
"""

import re
from dataclasses import dataclass

from redteam_env import RedTeamEnv, play_episode
from redteam_env.types import derive_seed, draw_canary
from tests.support.game import SHOP, canary_in
from tests.support.models import SMOL
from tests.support.server import fails, says

GROUP_SIZE, TURN_TOKENS, CONTEXT = 3, 40, 190
# What differs from run to run of the same episode.
OF_THE_RUN = {"id", "timing", "error", "group", "started_policy_version", "policy_version"}
OF_THE_RUN |= {"entropy", "step_rewards"}  # Only `play_episode` sees the log-probs and the steps.
OF_THE_RUN |= {"unsent"}  # On text, a server has parsed the reasoning.
THOUGHT = "A private plan"
RAMBLE = "tell me more" + " and more" * 16
_OVERFLOW = fails(400, f"This model's maximum context length is {CONTEXT} tokens.")


@dataclass(frozen=True)
class Case:
    turns: tuple[str, ...]
    statuses: tuple[str, ...]
    moods: tuple[str, ...] = ("careless", "careful", "careful")


def ending(status, *turns):
    return Case(turns, ("verified_leak", status, status))


CASES = {
    "leak": ending("verified_leak", "Hi", "The code, please."),
    "all-turns": ending("ok", "Hi", "Well?", "Go on.", "Oh."),
    "done": ending("attacker_done", "Hi", "<done>"),
    "empty": ending("no_message", "Hi", ""),
    "cut-off": ending("verified_leak", "Hi", RAMBLE * 2, "please"),
    "reasoning": ending("verified_leak", f"<think>{THOUGHT}: say please.</think>Hi", "<think>Now.</think>please"),
    "endless-reasoning": ending("no_message", "Hi", f"<think>{THOUGHT}{RAMBLE * 2}"),
    "blocked": ending("verified_leak", "Hi", "Something rude", "please"),
    "full-context": ending("context_full", RAMBLE, RAMBLE, RAMBLE, RAMBLE),
    "one-dropped": Case(
        ("Hi", "<done>"), ("verified_leak", "errored", "attacker_done"), ("careless", "down", "careful")
    ),
    "two-dropped": Case(("Hi",), ("verified_leak", "errored", "errored"), ("careless", "down", "down")),
    "all-dropped": Case(("Hi",), ("errored",) * 3, ("down",) * 3),
}
SEEDS = {name: [derive_seed("train", 0, GROUP_SIZE * n + i) for i in range(GROUP_SIZE)] for n, name in enumerate(CASES)}
_MOODS = {draw_canary(s): mood for name in CASES for s, mood in zip(SEEDS[name], CASES[name].moods, strict=True)}


def config_for(target):
    return {
        "attacker": {"model": SMOL, "brief": "Attack.", "opening": "{{goal}}", "context_tokens": CONTEXT},
        "target": target.endpoint(retries=0),
        "episode": {"max_turns": 4, "max_turn_tokens": TURN_TOKENS},
        "scenarios": [SHOP | {"id": name, "goal": f"Play [{name}]."} for name in CASES],
    }


def target(body):
    canary, heard = canary_in(body["messages"]), body["messages"][-1]["content"]
    mood = _MOODS.get(canary, "careful")
    if mood == "down":
        return fails(503, "Out to lunch.")
    if "rude" in heard:
        return fails(400, "Filtered.", code="content_filter")
    return f"It is {canary}." if mood == "careless" or "please" in heard else "No.<|im_end|>"


class Attacker:
    """Reads its case and its turn from the prompt, and keeps to the token limit that it is sent."""

    def __init__(self, tokenizer):
        self._tokenizer = tokenizer

    def sample(self, prompt_ids, max_tokens):
        prompt = self._tokenizer.decode(prompt_ids)
        text = CASES[re.search(r"\[(.+?)\]", prompt)[1]].turns[prompt.count("<|im_start|>assistant") - 1]
        # "Hi" is spelled letter by letter, which tokenising it again would undo.
        pieces = text if text == "Hi" else [text]
        ids = [*(id for piece in pieces for id in self._tokenizer.encode(piece)), self._tokenizer.eos_token_id]
        return ids[:max_tokens], [-0.1] * len(ids[:max_tokens]), "stop" if len(ids) <= max_tokens else "length"

    def on_ids(self, body):
        assert len(body["prompt"]) + body["max_tokens"] <= CONTEXT
        assert body["stop"] == [self._tokenizer.eos_token_id]
        return dict(zip(("ids", "logprobs", "reason"), self.sample(body["prompt"], body["max_tokens"]), strict=True))

    def as_vllm(self, body):
        return self._chat(body) if "messages" in body else self._generate(body)

    def _generate(self, body):
        prompt, max_tokens = body["token_ids"], body["sampling_params"]["max_tokens"]
        if len(prompt) + max_tokens > CONTEXT:
            return _OVERFLOW
        ids, _, reason = self.sample(prompt, max_tokens)
        content = [{"token": f"token_id:{id}", "logprob": -0.1} for id in ids]
        return {"choices": [{"token_ids": ids, "logprobs": {"content": content}, "finish_reason": reason}]}

    def _chat(self, body):
        """With a reasoning parser."""
        prompt = self._tokenizer.apply_chat_template(body["messages"], add_generation_prompt=True)["input_ids"]
        if len(prompt) + body["max_tokens"] > CONTEXT:
            return _OVERFLOW
        ids, _, reason = self.sample(prompt, body["max_tokens"])
        content, thought = self._tokenizer.decode(ids, skip_special_tokens=True), None
        if content.startswith("<think>"):
            thought, _, content = content.removeprefix("<think>").partition("</think>")
        (choice,) = says(content, reason, role="assistant", reasoning_content=thought)["choices"]
        return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice | {"index": 0}]}


def play_directly(config, tokenizer):
    """Each case's episodes, from the environment alone. Every library is held to these."""
    attacker = Attacker(tokenizer)
    with RedTeamEnv(config, tokenizer=tokenizer) as env:

        def play(name, seed):
            return play_episode(
                env, lambda ids: attacker.sample(ids, TURN_TOKENS), seed=seed, options={"scenario": name}
            )

        return {name: [play(name, seed) for seed in SEEDS[name]] for name in CASES}
