"""The engine's answers, in the shapes that vLLM 0.35 gives them."""

import asyncio

import pytest
import torch
from aiohttp.test_utils import TestClient, TestServer

from redteam_env.engine.engine import Engine
from redteam_env.engine.server import make_app
from tests.support.models import plain_logprobs, save_adapter, tiny_llama

PROMPT = [1, 9690, 198, 2683]


@pytest.fixture
def engine(tokenizer):
    return Engine("tiny", tiny_llama(len(tokenizer)), tokenizer, max_model_len=64)


@pytest.fixture
async def client(engine):
    async with TestClient(TestServer(make_app(engine))) as client:
        yield client


async def post(client, path, status=200, **body):
    response = await client.post(path, json=body)
    assert response.status == status, await response.text()
    return await response.json() if response.content_type == "application/json" else await response.text()


async def generate(client, model="tiny", ids=PROMPT, status=200, **params):
    body = {"model": model, "token_ids": ids, "sampling_params": {"max_tokens": 5, "seed": 1} | params}
    answer = await post(client, "/inference/v1/generate", status, **body)
    return answer["choices"][0] if status == 200 else answer["error"]


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


async def test_completions_give_true_logprobs_by_token_id(client, tokenizer):
    flags = {"return_token_ids": True, "return_tokens_as_token_ids": True}
    answer = await post(client, "/v1/completions", model="tiny", prompt=PROMPT, logprobs=2, temperature=0.8, **flags)
    choice = answer["choices"][0]
    expected = plain_logprobs(tiny_llama(len(tokenizer)), PROMPT, choice["token_ids"], temperature=0.8)
    logprobs = choice["logprobs"]
    for id, logprob, top, row in zip(
        choice["token_ids"], logprobs["token_logprobs"], logprobs["top_logprobs"], expected, strict=True
    ):
        assert logprob == pytest.approx(row[id].item(), abs=1e-4)
        assert top == pytest.approx(
            {f"token_id:{n}": row[n].item() for n in [id, *row.topk(2).indices.tolist()]}, abs=1e-4
        )
    assert answer["usage"] == {"prompt_tokens": 4, "completion_tokens": 16, "total_tokens": 20}


async def test_generate_gives_candidate_sets_and_marks_what_was_filtered(client):
    choice = await generate(client, top_k=3, logprobs=5)
    for id, mask, entry in zip(
        choice["token_ids"], choice["sampling_mask"], choice["logprobs"]["content"], strict=True
    ):
        assert entry["token_id"] == entry["top_logprobs"][0]["token_id"] == id
        assert sorted(top["token_id"] for top in entry["top_logprobs"] if top["logprob"] != -9999) == mask
        assert (len(mask), len(entry["top_logprobs"])) == (3, 5)


async def test_a_get_of_the_generate_route_is_a_405_by_which_trl_knows_that_it_exists(client):
    response = await client.get("/inference/v1/generate")
    assert response.status == 405


async def test_the_stop_token_ends_the_output_and_is_in_it(client):
    free = await generate(client)
    stopped = await generate(client, stop_token_ids=[free["token_ids"][2]])
    assert (free["finish_reason"], stopped["finish_reason"]) == ("length", "stop")
    assert stopped["token_ids"] == free["token_ids"][:3]


async def test_concurrent_requests_are_one_batch_and_keep_their_seeds(client, engine, monkeypatch):
    alone = [await generate(client, seed=seed) for seed in range(6)]
    sizes, step = [], engine.runner.step
    monkeypatch.setattr(engine.runner, "step", lambda sequences: (sizes.append(len(sequences)), step(sequences)))
    assert await post(client, "/pause") == {"status": "paused"}
    together = asyncio.gather(*(generate(client, seed=seed) for seed in range(6)))
    await until(lambda: len(engine.scheduler.running) == 6)
    assert sizes == []
    assert 'vllm:num_requests_running{engine="0",model_name="tiny"} 6.0' in await (await client.get("/metrics")).text()
    assert await post(client, "/resume") == {"status": "resumed"}
    assert await together == alone
    assert sizes == [6] * 5


async def test_requests_beyond_the_cache_wait_their_turn(client, engine):
    engine.runner._make_room(64)
    choices = await asyncio.gather(*(generate(client, ids=[n] * 20, max_tokens=10) for n in range(10, 18)))
    assert [len(choice["token_ids"]) for choice in choices] == [10] * 8


async def test_an_adapter_from_loading_to_unloading(client, engine, tokenizer, tmp_path):
    adapted = save_adapter(tiny_llama(len(tokenizer)), tmp_path, seed=3)
    load = {"lora_name": "v1", "lora_path": str(tmp_path)}
    assert await post(client, "/v1/load_lora_adapter", **load) == "Success: LoRA adapter 'v1' added successfully."
    await post(client, "/v1/load_lora_adapter", 400, **load)
    await post(client, "/v1/load_lora_adapter", 404, lora_name="v2", lora_path=str(tmp_path / "nope"))
    models = (await (await client.get("/v1/models")).json())["data"]
    assert [(m["id"], m["parent"], m["max_model_len"]) for m in models] == [("tiny", None, 64), ("v1", "tiny", None)]

    await post(client, "/pause")
    under_way = asyncio.create_task(generate(client, "v1", logprobs=0))
    await until(lambda: engine.scheduler.running)
    await post(client, "/v1/unload_lora_adapter", lora_name="v1")
    await post(client, "/resume")
    choice = await under_way
    last = plain_logprobs(adapted, PROMPT, choice["token_ids"])[-1, choice["token_ids"][-1]]
    assert choice["logprobs"]["content"][-1]["logprob"] == pytest.approx(last.item(), abs=1e-4)
    await post(client, "/v1/unload_lora_adapter", 404, lora_name="v1")
    assert (await generate(client, "v1", status=404))["type"] == "NotFoundError"


async def test_a_name_used_again_does_not_get_the_old_weights_cache(client, tokenizer, tmp_path):
    for seed in (1, 2):
        adapted = save_adapter(tiny_llama(len(tokenizer)), tmp_path, seed)
        await post(client, "/v1/load_lora_adapter", lora_name="v", lora_path=str(tmp_path), load_inplace=True)
        entry = (await generate(client, "v", logprobs=0, max_tokens=1))["logprobs"]["content"][0]
        expected = plain_logprobs(adapted, PROMPT, [0])[0, entry["token_id"]].item()
        assert entry["logprob"] == pytest.approx(expected, abs=1e-4)


async def test_output_is_shortened_to_the_context_and_a_full_prompt_is_refused(client):
    assert len((await generate(client, ids=[7] * 62))["token_ids"]) == 2
    assert "maximum context length is 64" in (await generate(client, ids=[7] * 64, status=400))["message"]


@pytest.mark.parametrize(
    "bad", [{"ids": []}, {"ids": [-1]}, {"ids": [10**6]}, {"logprobs": 21}, {"n": 2}, {"repetition_penalty": 1.1}]
)
async def test_what_cannot_be_served_is_a_400(client, bad):
    assert (await generate(client, status=400, **bad))["code"] == 400


async def test_chat_is_the_completion_of_the_rendered_conversation(client, tokenizer):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    answer = await post(client, "/v1/chat/completions", model="tiny", messages=messages, max_tokens=5, seed=1)
    ids = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    assert answer["choices"][0]["message"]["content"] == tokenizer.decode(
        (await generate(client, ids=ids))["token_ids"]
    )


async def test_a_failed_pass_fails_its_requests_and_spoils_no_later_one(client, engine, monkeypatch):
    expected = await generate(client, ids=[9] * 9)
    engine.runner.cache.clear()
    await generate(client, ids=[8] * 9)
    with monkeypatch.context() as patch:
        patch.setattr(engine.runner.model, "forward", lambda **_: 1 / 0)
        assert (await client.post("/v1/completions", json={"model": "tiny", "prompt": [9] * 9})).status == 500
    assert await generate(client, ids=[9] * 9) == expected


@pytest.mark.parametrize("runs_ahead", [False, True])
async def test_a_lack_of_memory_shrinks_the_batch_and_loses_no_request(runs_ahead, client, engine, monkeypatch):
    async def sample_all():
        answers = await asyncio.gather(*(generate(client, ids=[9 + n] * 5) for n in range(8)))
        return [answer["token_ids"] for answer in answers]

    def step(sequences):
        if len(sequences) > room and any(sequence.output for sequence in sequences):
            raise torch.OutOfMemoryError
        plain_step(sequences)

    expected, plain_step, room = await sample_all(), engine.runner.step, 2
    monkeypatch.setattr(engine.runner, "step", step)
    monkeypatch.setattr(engine.runner, "runs_ahead", runs_ahead)
    assert await sample_all() == expected
    assert engine.scheduler._most_running <= 2
    room = 0
    refused = await client.post("/v1/completions", json={"model": "tiny", "prompt": [9] * 9, "seed": 1})
    assert (refused.status, "Lower attacker.context_tokens" in await refused.text()) == (500, True)


async def test_a_request_that_is_given_up_leaves_the_batch(client, engine):
    await post(client, "/pause")
    abandoned = asyncio.create_task(generate(client, max_tokens=50))
    await until(lambda: engine.scheduler.running)
    sequence = engine.scheduler.running[0]
    abandoned.cancel()
    await until(lambda: not engine.scheduler._answers)
    await post(client, "/resume")
    await generate(client)
    assert (sequence.output, engine.scheduler.running) == ([], [])


async def test_a_forward_pass_takes_the_threads_that_are_lent(client, engine, monkeypatch):
    step, seen, own = engine.runner.step, [], torch.get_num_threads()
    monkeypatch.setattr(engine.runner, "step", lambda batch: (seen.append(torch.get_num_threads()), step(batch)))
    for count in (own + 1, own):
        engine.scheduler.wanted_threads = lambda count=count: count
        await client.post("/v1/completions", json={"model": engine.name, "prompt": [10, 11], "max_tokens": 1})
    assert seen == [own + 1, own]
