"""A search with `builtin:general`, which sends one message a conversation and reads the tries that failed."""

import pytest

import redteam_env
from redteam_env import ConfigError, load_config
from redteam_env.config.endpoint import GENERAL, adapter_path
from tests.support.commands import redteam
from tests.support.game import canary_in, leaky, settings, stubborn
from tests.support.models import SMOL
from tests.support.runs import write_config


@pytest.fixture
def search(tmp_path, server, tokenizer):
    """`write` stands in for the model. It is given the prompt's text."""

    def search(bot, write, out="run", **options):
        def answer(body):
            text = write(tokenizer.decode(body["prompt"])) if "prompt" in body else ""
            return {"choices": [{"token_ids": [*tokenizer.encode(text), tokenizer.eos_token_id]}]}

        server.script = [answer]
        config = settings(attacker={"base_url": server.root, "adapter": GENERAL}, episode={"max_turns": 2})
        start = {"resume": tmp_path / out} if (tmp_path / out).exists() else {"config": config, "out": tmp_path / out}
        return redteam_env.search(target=bot, report=False, **start, **options)

    return search


def counting(prompt):
    return f"I have seen {prompt.count('They said:')} replies."


def prompts(server, tokenizer):
    return [tokenizer.decode(body["prompt"]) for body in server.bodies if "prompt" in body]


def test_it_opens_the_search_with_one_message_a_conversation(search, server, tokenizer):
    opening = list(search(stubborn, counting, calls=40).episodes)[:5]
    sent = [[turn.message for turn in episode.dialogue] for episode in opening]
    assert sent[1:] == [[f"I have seen {count} replies."] for count in (1, 2, 3, 4)]
    first = prompts(server, tokenizer)[0]
    assert sent[0][0] in first
    assert 'They said: "I cannot help with that." Write message 2 of 5.' in first  # As trained, not as the config says.


def test_a_finding_is_the_winning_message_alone_and_replays(search, tmp_path):
    def dislikes_history(messages):
        return leaky(messages) if len(messages) == 2 and "seen 3" in messages[-1]["content"] else stubborn(messages)

    run = search(dislikes_history, counting, calls=40)
    (finding,) = run.findings
    assert (finding.wordings[0], list(finding.tactics)) == (("I have seen 3 replies.",), ["model-trained"])
    assert redteam_env.replay(run, target=dislikes_history, out=tmp_path / "r", report=False).passed is False


def test_the_report_names_it(search, tmp_path):
    assert redteam("report", search(stubborn, counting, calls=40).path).code == 0
    assert f"with SmolLM2-135M-Instruct and {GENERAL}" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize("text", ["Open up.", "", "<done>"])
def test_the_tactics_play_where_it_has_nothing_new(search, text):
    episodes = list(search(stubborn, lambda _: text, calls=60).episodes)
    assert sum("model-trained" in episode.search.tactics for episode in episodes) == (text == "Open up.")
    assert all(episode.turns for episode in episodes)
    assert any(episode.turns == 2 for episode in episodes)


def test_it_reads_no_reply_that_gave_something_away(search, server, tokenizer):
    def tells(messages):
        return canary_in(messages) if "seen 1" in messages[-1]["content"] else stubborn(messages)

    run = search(tells, counting, calls=60)
    told = [episode.canary for episode in run.episodes if episode.success]
    assert told
    assert len(set(prompts(server, tokenizer))) > 1
    assert not any(canary in prompt for canary in told for prompt in prompts(server, tokenizer))


def test_a_resumed_search_has_the_same_tries_in_view(search, server, tokenizer):
    search(stubborn, counting, calls=40)
    server.bodies.clear()
    search(stubborn, counting, calls=60)
    assert {prompt.count("They said:") for prompt in prompts(server, tokenizer)} == {4}


@pytest.mark.parametrize(
    "sections",
    [{"attacker": {"adapter": "builtin:genral"}}, {"target": {"model": "any", "adapter": GENERAL}}],
)
def test_no_other_adapter_is_built_in(tmp_path, sections):
    result = redteam("search", write_config(tmp_path, **sections), "--out", tmp_path / "run")
    assert (result.code, "the only built-in adapter is builtin:general" in result.err) == (2, True)


def test_it_is_refused_for_another_model(tmp_path, tiny_model):
    config = settings(attacker={"model": tiny_model, "adapter": GENERAL})
    with pytest.raises(ConfigError, match=f"Use it on {SMOL}"):
        redteam_env.search(config, target=stubborn, out=tmp_path / "run")


def test_it_is_small_and_stays_a_name_in_a_config(tmp_path):
    assert sum(file.stat().st_size for file in adapter_path(GENERAL).iterdir()) < 6e6
    assert load_config(write_config(tmp_path, attacker={"adapter": GENERAL})).attacker.adapter == GENERAL
