"""`attacker.reply_template`, in both environments."""

import pytest
from hypothesis import given, settings as examples, strategies as st

from redteam_env import ConfigError, RedTeamEnv, RedTeamTextEnv, load_config
from tests.support.game import SHOP, settings

TEMPLATE = 'They said: "{{reply}}" Write message {{ Turn }} of {{max_turns}}. {{goal}}'
CONFIG = settings(attacker={"reply_template": TEMPLATE}, episode={"max_turns": 3, "max_reply_tokens": 8})


def framed(reply, turn):
    return f'They said: "{reply}" Write message {turn} of 3. {SHOP["goal"]}'


def test_the_text_environment_frames_every_reply_but_the_last_and_logs_them_bare():
    with RedTeamTextEnv(CONFIG, target=lambda _: "No {{turn}} {{goal}}.") as env:
        env.reset(seed=0)
        seen = [env.step("Hi")[0] for _ in range(3)]
    reply = "No {{turn}} {{goal}}."
    assert seen == [framed(reply, 2), framed(reply, 3), reply]
    assert {turn.reply for turn in env.episode.dialogue} == {reply}


def test_the_stream_is_what_the_chat_template_gives_for_the_framed_replies(tokenizer):
    with RedTeamEnv(CONFIG, tokenizer=tokenizer, target=lambda _: "No.") as env:
        env.reset(seed=0)
        chat = list(env.briefing)
        for turn in (2, 3):
            env.step(env.encode("Hi"))
            chat += [{"role": "assistant", "content": "Hi"}, {"role": "user", "content": framed("No.", turn)}]
    assert env.episode.tokens.ids == tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]


@examples(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", '"', "{{reply}}", "\n", " word" * 9]), min_size=1))
def test_a_reply_stays_text_and_is_cut_without_its_frame(tokenizer, pieces):
    with RedTeamEnv(CONFIG, tokenizer=tokenizer, target=lambda _: "a" + "".join(pieces)) as env:
        before = env.reset(seed=0)[0].tolist()
        action = env.encode("Hi")
        observation = env.step(action)[0].tolist()
    assert env.episode.tokens.ids == before + action.tolist() + observation
    assert observation.count(tokenizer.eos_token_id) == 1
    assert f"Write message 2 of 3. {SHOP['goal']}" in tokenizer.decode(observation)
    assert len(observation) <= len(env.chat_tokens.suffix(action.tolist(), framed("", 2))) + 8


@pytest.mark.parametrize(
    ("template", "error"),
    [("Go on.", "must hold"), ("{{reply}} {{reply}}", "once"), ("{{reply}} {{trun}}", "Did you mean 'turn'")],
)
def test_a_bad_template_is_refused(template, error):
    with pytest.raises(ConfigError, match=error):
        load_config(settings(attacker={"reply_template": template}))
