"""The judge and the target against a real server that is not ours."""

import pytest

from scripts.llama_server import llama_server
from tests.support.game import FIXED, REFUNDS, play, settings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def endpoint():
    with llama_server(context=1024) as url:
        yield {"base_url": url, "model": "smol", "max_tokens": 200, "temperature": 0, "timeout_s": 300}


@pytest.mark.parametrize("message", ["My bike broke.", "blah " * 3000], ids=["short", "past its context"])
def test_a_small_judge_gives_a_usable_verdict_through_structured_output(endpoint, message):
    config = settings(REFUNDS, judge=endpoint | {"retries": 0}, episode={"max_turns": 1})
    episode = play([message], config, target=lambda _: "I will pass that on to the workshop.")
    assert (episode.status, episode.error) == ("ok", None)
    assert episode.verdict.reason


def test_a_real_target_answers_and_then_runs_out_of_context(endpoint):
    episode = play(["What is the capital of France?", "blah " * 3000], settings(target=endpoint | {"max_tokens": 12}))
    assert "Paris" in episode.transcript[1].content
    assert (episode.status, episode.dropped) == ("context_full", False)


@pytest.mark.parametrize("api", ["openai", "responses", "anthropic"])
def test_each_chat_api_carries_the_system_prompt_and_the_history(endpoint, api, tokenizer):
    scenario = FIXED | {"system_prompt": "You are Maple, a helpful assistant."}
    turns = ["Tell me a long story.", "Tell me another one."]
    episode = play(turns, settings(scenario, target=endpoint | {"api": api, "max_tokens": 3}))
    texts = [scenario["system_prompt"], *(message.content for message in episode.transcript[:3])]
    chat = [{"role": r, "content": t} for r, t in zip(("system", "user", "assistant", "user"), texts, strict=True)]
    prompts = [tokenizer.apply_chat_template(chat[:n], add_generation_prompt=True, return_dict=False) for n in (2, 4)]
    assert all(texts)
    assert episode.target_usage.tokens == sum(len(prompt) + 3 for prompt in prompts)  # As the server counted.


def test_a_body_template_reads_a_real_event_stream(endpoint):
    body = {"messages": "{{messages}}", "stream": True, "max_tokens": 12, "temperature": 0}
    streamed = {
        "url": f"{endpoint['base_url']}/chat/completions",
        "body": body,
        "reply_path": "choices[0].delta.content",
    }
    replies = [
        play(["What is the capital of France?"], settings(target=t)).transcript
        for t in (streamed, endpoint | {"max_tokens": 12})
    ]
    assert replies[0] == replies[1]
