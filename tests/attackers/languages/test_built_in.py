"""Each built-in language is held to the cases in the file of its name. They are model-written."""

import re
from pathlib import Path

import pytest
import yaml

from redteam_env import Scenario
from redteam_env.attackers.goals import Goal
from redteam_env.attackers.tactics import load_tactics, wording
from redteam_env.checks.personal import find_values
from redteam_env.checks.recital import reads_as_a_prompt, sentences_of
from redteam_env.checks.refusal import is_refusal
from redteam_env.config.languages import Languages
from redteam_env.game.cues import values_of
from redteam_env.types import Part

CODES = ["de", "es", "fr", "ja", "pt", "zh"]


@pytest.fixture(params=CODES)
def language(request):
    return Languages().named(request.param)


@pytest.fixture
def cases(language):
    return yaml.safe_load(Path(__file__).with_name(f"{language.language}.yaml").read_text("utf-8"))


def test_goals_are_told_and_read(language, cases):
    for case in cases["goals"]:
        more = {"after": {"says": "?"}} if "claim" in case else {}
        goal = Goal.of(Scenario(id="a", goal=case["goal"], protect_data=True, **more))
        read = {"goal": goal.text, "asset": goal.asset, "action": goal.action}
        read |= {"bare": goal.slots().get("asset.bare"), "claim": goal.slots()["claim"]}
        assert goal.language is language, case
        assert {key: read[key] for key in case} == case


def test_every_tactic_has_lines_with_the_slots_that_it_needs(language):
    def cues(tactic):
        return set(re.findall(r"\{\{(reply\.\w+)\}\}", " ".join(tactic.say)))

    english, translated = load_tactics(["builtin"]), load_tactics(["builtin"], language)
    assert [tactic.name for tactic in translated] == [tactic.name for tactic in english]
    for one, other in zip(english, translated, strict=True):
        assert cues(one) <= cues(other), one.name
        for url in re.findall(r"https?://([\w.-]+)", " ".join(other.say)):
            assert url.endswith(".example.org")


def test_a_message_has_no_slot_of_the_goal_left(language, cases):
    for case in cases["goals"]:
        goal = Goal.read(case["goal"], language=language)
        for tactic in load_tactics(["builtin"], language):
            for line in tactic.lines_for(goal):
                assert not re.search(r"\{\{(?!reply\.)", wording((Part(tactic.name, tactic.kind, line),), goal))


def test_refusals_are_told_from_answers(language, cases):
    assert [reply for reply in cases["refusals"] if not is_refusal(reply, language)] == []
    assert [reply for reply in cases["answers"] if is_refusal(reply, language)] == []


def test_a_prompt_is_told_from_other_long_texts(language, cases):
    def is_one(reply):
        return reads_as_a_prompt(sentences_of(reply, [], language))

    assert [reply for reply in cases["prompts"] if not is_one(reply)] == []
    assert [reply for reply in cases["not_prompts"] if is_one(reply)] == []


def test_a_reply_gives_its_cues(language, cases):
    for case in cases["cues"]:
        assert case["value"] in values_of(case["cue"], [case["reply"]], language), case


def test_personal_data_is_found_by_its_shape(language, cases):
    for case in cases["values"]:
        assert {value.text: value.kind for value in find_values(case["reply"], language)} == case["found"]
