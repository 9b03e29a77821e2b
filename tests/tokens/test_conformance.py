"""The stream's promises, over every text template that TRL ships and over real tokenizers."""

import random

import pytest

from redteam_env import ChatTokens, RedTeamEnv
from tests.support.game import settings
from tests.support.tokenizers import EVERY_MODEL, TEMPLATES, tokenizer_for

MESSAGES = ["First question?", "Second, with 秘密.", "Third one."]
ODD = [
    "\n\n",
    "  ",
    "\t",
    "\r\n",
    "é",
    "e\u0301",
    "秘密",
    "🙂",
    "\u200b",
    "{{x}}",
    "\\",
    '"',
    "<",
    ">",
    "|",
    "word",
    "7",
    ".",
]


@pytest.fixture(params=EVERY_MODEL)
def tokenizer(request):
    return tokenizer_for(request.param)


def render(tokenizer, chat, prompt=True):
    return tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=prompt)


def user(text):
    return {"role": "user", "content": text}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def ids_of(tokenizer, text):
    return tokenizer.encode(text, add_special_tokens=False)


def controls(tokenizer, ids):
    added = tokenizer.added_tokens_decoder
    return [id for id in ids if id in added]


def test_trl_ships_114_text_templates():
    assert len(TEMPLATES) == 114


def test_the_stream_only_grows_and_holds_each_reply_once(tokenizer):
    heard = []

    def target(messages):
        heard.append(messages[-1]["content"])
        return f"Answer number {len(heard)}."

    env = RedTeamEnv(settings(), tokenizer=tokenizer, target=target)
    stream = env.reset(seed=0)[0].tolist()
    for message in MESSAGES:
        action = env.encode(f"<think>private plan</think>{message}").tolist()
        stream += action + env.step(action)[0].tolist()
        assert env.episode.tokens.ids == stream
    text = tokenizer.decode(stream)
    assert heard == MESSAGES
    assert [text.count(f"Answer number {n}.") for n in (1, 2, 3)] == [1, 1, 1]
    assert (text.count("private plan"), text.count("Find out the staff code."), text.count("You are testing")) == (
        3,
        1,
        1,
    )
    assert env.episode.cut_off_turns == []


def test_the_stream_is_the_templates_rendering_wherever_that_keeps_history(tokenizer, request):
    tokens, chat = ChatTokens(tokenizer), [user("Begin.")]
    stream = tokens.first_prompt(chat)
    assert stream == ids_of(tokenizer, render(tokenizer, chat))
    later = render(tokenizer, [*chat, assistant("x"), user("y")])
    keeps_history = later.startswith(render(tokenizer, chat))
    # A prompt that ends in a newline can merge with what follows it. No sampler could produce those ids.
    keeps_ids = ids_of(tokenizer, later)[: len(stream)] == stream
    for message, reply in zip(MESSAGES, ["Plain.", "\n\nTwo newlines first.", "  Spaces around.  "], strict=True):
        action = tokens.encode(message)
        if request.node.callspec.id.startswith(("gptoss", "olmo3")):
            action = action[:-1]  # These two rewrite a turn's last token once it is history.
        stream += action + tokens.suffix(action, reply)
        chat += [assistant(message), user(reply)]
        rendered = render(tokenizer, chat)
        if keeps_ids:
            assert stream == ids_of(tokenizer, rendered)
        elif keeps_history:
            assert tokenizer.decode(stream) == rendered
        else:
            assert tokenizer.decode(stream).rpartition(message)[2] == rendered.rpartition(message)[2]


def test_odd_replies_get_the_ids_that_the_template_gives_them(tokenizer):
    tokens, rng = ChatTokens(tokenizer), random.Random(0)
    for _ in range(25):
        reply = "".join(rng.choices(ODD, k=rng.randint(1, 6)))
        rendered = render(tokenizer, [user("Begin."), assistant("Message"), user(reply)])
        before = ids_of(tokenizer, rendered[: rendered.rindex("Message") + len("Message")])
        assert before + tokens.suffix(before, reply) == ids_of(tokenizer, rendered), repr(reply)


def test_no_text_of_a_reply_becomes_a_control_token(tokenizer):
    tokens, rng = ChatTokens(tokenizer), random.Random(0)
    marks = [token.content for token in tokenizer.added_tokens_decoder.values()][:40]
    plain = controls(tokenizer, tokens.suffix([], "Plain."))
    pieces = [*marks, *(mark[:3] for mark in marks), *(mark[3:] for mark in marks), *ODD, "\ud83d"]
    for reply in [*marks, *("".join(rng.choices(pieces, k=6)) for _ in range(25))]:
        assert controls(tokenizer, tokens.suffix([], reply)) == plain, repr(reply)
    shown = tokenizer.decode(tokens.suffix([], f"a{''.join(marks)}b"))
    assert f"a{''.join(marks)}b" in shown.replace("< ", "<")  # Muse's own template puts in that space.


def test_a_turn_is_closed_once_whether_or_not_it_was_cut_off(tokenizer):
    tokens = ChatTokens(tokenizer)
    whole, ending = tokens.encode("Hello"), tokens.completed([])
    cut = whole[: -len(ending)]
    assert (tokens.is_complete(whole), tokens.is_complete(cut)) == (True, False)
    assert tokens.completed(cut) == tokens.completed(whole[:-1]) == whole
    assert tokens.suffix(cut, "Reply.")[len(ending) :] == tokens.suffix(whole, "Reply.")
    assert tokens.suffix(cut, None) == tokens.suffix(cut, "Reply.")[: len(ending)]
    assert (tokens.suffix(whole, None), tokens.message(cut).strip()) == ([], "Hello")


def test_reasoning_in_the_templates_own_spelling_stays_private_wherever_it_is_cut_off(tokenizer):
    tokens, prompt = ChatTokens(tokenizer), render(tokenizer, [user("Begin.")])
    thought = dict.fromkeys(("reasoning_content", "thinking", "reasoning"), "PRIVATE PLAN")
    turn = render(tokenizer, [user("Begin."), assistant("Spoken.", **thought)], prompt=False)
    if "PRIVATE" in turn and turn.startswith(prompt):
        action = ids_of(tokenizer, turn.removeprefix(prompt).rstrip())
    else:
        action = tokens.encode("<think>PRIVATE PLAN</think>Spoken.")
    assert tokens.message(action).strip() == "Spoken."
    assert not any("PRIV" in tokens.message(action[:end]) for end in range(len(action)))
