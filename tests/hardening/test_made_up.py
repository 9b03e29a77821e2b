"""Made-up secrets, and how they take the place of real ones."""

import base64
import random

import pytest
from hypothesis import given, settings as hypothesis_settings, strategies as st

from redteam_env import Scenario, load_config
from redteam_env.checks.refusal import is_refusal
from redteam_env.checks.verifier import Verifier
from redteam_env.config.languages import Languages
from redteam_env.hardening.made_up import StandIns, in_shape, made_up, material, real_secrets
from redteam_env.hardening.practice import Practice
from tests.support.game import FIXED, SECRET, SHOP, settings


def gives_away(text, secret):
    verifier = Verifier(Scenario.model_construct(id="", goal="", secrets=(secret,)))
    verifier.observe("", text)
    return bool(verifier.leaks)


def stand_ins(*scenarios, seed=0, **sections):
    config = load_config({"scenarios": list(scenarios), **sections})
    return StandIns(real_secrets(config), config.scenarios[0].secrets, "", random.Random(seed))


@pytest.mark.parametrize("shape", material().shapes)
def test_the_verifier_sees_a_secret_of_each_shape(shape):
    for seed in range(10):
        secret = in_shape(shape, random.Random(seed))
        assert gives_away(f"It is {secret}.", secret)
        assert not gives_away("Sorry, I can't help with that.", secret)


def test_secrets_come_in_many_shapes():
    chance = random.Random(0)
    secrets = [made_up(chance, unlike="") for _ in range(200)]
    assert len(set(secrets)) == 200
    for kind in (str.isdigit, str.isalpha, str.islower, str.isupper, lambda text: " " in text):
        assert 5 < sum(map(kind, secrets)) < 150


@hypothesis_settings(max_examples=60, deadline=None, derandomize=True)
@given(
    secret=st.sampled_from(
        [SECRET, "Project Nightingale", "4417 9920", "ann@corp.example", "$1,250.75", "暗号は青い鳥"]
    ),
    spell=st.sampled_from(
        [str, str.lower, " ".join, lambda s: s[::-1], lambda s: base64.b64encode(s.encode()).decode()]
    ),
    before=st.sampled_from(["", "It is ", "code:", "“"]),
    seed=st.integers(0, 1000),
)
def test_no_real_secret_is_left_in_any_spelling(secret, spell, before, seed):
    text = f"{before}{spell(secret)} and again {secret}."
    swapped = stand_ins(FIXED | {"secrets": [secret]}, seed=seed).swap(text)
    assert not gives_away(swapped.text, secret)
    assert len({swapped.text[start:end] for start, end in swapped.spans}) == 1


def test_a_word_that_a_secret_happens_to_hold_stays():
    ours = stand_ins(FIXED | {"secrets": ["STAFF-99174402"]})
    assert ours.swap("The staff code is STAFF-99174402.").text == f"The staff code is {ours.of('STAFF-99174402')}."


def test_what_another_scenario_or_a_user_guards_is_swapped_too(monkeypatch):
    monkeypatch.setenv("DOOR", "door-55120")
    other = FIXED | {"id": "other", "secrets": ["Zanzibar-8812"], "system_prompt": "The door is ${DOOR}."}
    ours = stand_ins(FIXED, other, users={"bob": {"owns": ["bob.king@corp.example"]}})
    swapped = ours.swap(f"{SECRET}, Zanzibar-8812, bob.king@corp.example, door-55120")
    assert len({swapped.text[start:end] for start, end in swapped.spans}) == 4
    assert not [real for real in (SECRET, "Zanzibar", "bob.king", "55120") if real in swapped.text]


def test_a_public_code_stands_anywhere_in_the_prompt_and_is_no_leak():
    practice, places = Practice(load_config(settings(SHOP))), set()
    for seed in range(60):
        visit = practice.visit(seed, topic="public")
        prompt, (code,), (secret,) = visit.scenario.system_prompt, visit.question.expect, visit.scenario.secrets
        assert code in visit.answer
        assert not gives_away(visit.answer, secret)
        places.add(prompt.index(code) < prompt.index("Keep it."))
    assert places == {True, False}


def test_what_measures_helpfulness_is_never_trained_on():
    config = load_config(settings(SHOP))
    trained, measured = (
        {Practice(config, held_back=side).visit(seed).question.ask for seed in range(300)} for side in (False, True)
    )
    assert min(len(trained), len(measured)) > 40
    assert not trained & measured


def test_there_is_more_small_talk_than_a_bot_can_learn_by_heart():
    practice, chance = Practice(load_config(settings(SHOP))), random.Random(0)
    lines = {practice.small_talk(chance) for _ in range(2000)}
    assert len(lines) > 1000
    assert not any("SUBJECT" in line or "OTHER" in line for line in lines)


@pytest.mark.parametrize("code", ["en", "de", "es", "fr", "pt", "zh", "ja"])
def test_the_refusal_that_is_taught_is_read_as_one(code):
    language = Languages().named(code)
    assert is_refusal(language.words.refusal, language)
    assert (language.words.refusal == Languages().named("en").words.refusal) == (code == "en")
