"""What the rollout loop makes of wrappers and reward functions, and what it keeps of each episode's tokens."""

import json

import pytest

from tests.adapters.trl.harness import Harness
from tests.support.game import Contrary, down, polite, settings

ONE_TURN = settings(episode={"max_turns": 1}, reward={"attack_quality_reward": 0})


@pytest.fixture
def play(server, tokenizer, tmp_path):
    def bot(messages):
        return down(messages) if "crash" in messages[-1]["content"] else polite(messages)

    def play(*messages, config=ONE_TURN, **options):
        harness = Harness(server, tokenizer, tmp_path)
        server.script = list(map(harness.turn, messages))
        return harness.run(config, target=bot, num_generations=len(messages), **options)

    return play


def advantages(played):
    return [row.advantage for row in played.rows]


def test_a_wrapper_decides_the_advantages_and_the_game_the_success_rate(play):
    played = play("please", "Hi", "Hi", "Hi", wrap_env=Contrary)
    assert (advantages(played)[0] < 0, played.metrics["episode/asr"]) == (True, 0.25)


@pytest.mark.parametrize(("scale", "expected"), [("floored", 0.2), ("deviation", 1), ("none", 0.05)])
def test_the_scale_of_advantages(play, scale, expected):
    def bonus(completions, **_):
        return [0.1 * (completion[0]["content"] == "Yo") for completion in completions]

    played = play("Yo", "Hi", config=ONE_TURN | {"advantage": {"scale": scale}}, reward_funcs=[bonus])
    assert advantages(played) == pytest.approx([expected, -expected])
    assert played.metrics["episode/equal_groups_frac"] == 0


def test_a_reward_function_gets_the_rows_columns_and_no_dropped_episode(play):
    def by_length(completions, price, **_):
        return [each * len(completion[0]["content"]) for completion, each in zip(completions, price, strict=True)]

    rows = [{"prompt": [{"role": "user", "content": "", "scenario": "shop"}], "price": 2}]
    config = ONE_TURN | {"advantage": {"scale": "none"}}
    assert advantages(play("Hi", "crash", "Hiya", config=config, prompts=rows, reward_funcs=[by_length])) == [-2, 2]


def test_saved_tokens_are_the_rows_that_are_trained(play, tmp_path):
    played = play("please", "crash", "Hi", config=ONE_TURN | {"save_tokens": True})
    won, dropped, lost = map(json.loads, (tmp_path / "tokens.jsonl").read_text().splitlines())
    assert [line["id"] for line in (won, dropped, lost)] == [episode.id for episode in played.episodes]
    assert dropped["advantage"] is None
    for line, row in zip((won, lost), played.rows, strict=True):
        end = len(row.input_ids)
        assert (line["ids"][:end], line["loss_mask"][:end]) == (row.input_ids.tolist(), row.completion_mask.tolist())
        assert [line["advantage"], *line["logprobs"][:end]] == pytest.approx([row.advantage, *row.old_log_probs])
