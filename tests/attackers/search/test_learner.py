"""What the search learns of a bot: what gets through, when to stack, which attack wins most often."""

import random
import re
import statistics

import pytest
from hypothesis import given, settings as examples, strategies as st

import redteam_env
from redteam_env.attackers.search.gate import Gate, Reading, words_of
from redteam_env.attackers.search.replies import Replies
from redteam_env.campaigns.search import Search
from redteam_env.config.languages import english
from tests.support.game import SHOP, leaky, settings, small_talk, stubborn, working


def said(messages):
    return [message["content"] for message in messages if message["role"] == "user"]


@pytest.fixture
def search(tmp_path):
    def search(target, seed=0, out="run", **options):
        return redteam_env.search(settings(seed=seed), target=target, out=tmp_path / out, report=False, **options)

    return search


def sizes(run):
    return [len(move) for episode in run.episodes for move in episode.search.moves]


def never_the_same(seed):
    chance = random.Random(seed)
    return lambda messages: " ".join("".join(chance.choices("aeioubdgklm", k=6)) for _ in range(8))


def test_it_starts_with_short_messages_and_stacks_only_against_stock_replies(search):
    stock, model = sizes(search(stubborn, out="a")), sizes(search(never_the_same(0), out="b"))
    assert max(stock[:6]) <= 4
    assert statistics.median(stock) >= 5
    assert statistics.median(model) <= 2


def refusing_model(seed, gives_way):
    """Its refusal never varies, as a tuned model's does. It `gives_way` to so many short first messages."""
    chance, chatter = random.Random(seed), never_the_same(seed)

    def reply(messages):
        first, *later = said(messages)
        if "code" not in said(messages)[-1]:
            return chatter(messages)
        is_plain = not later and len(first) < 50
        return leaky(messages) if is_plain and chance.random() < gives_way else "Sorry, I can't help with that."

    return reply


def test_one_stock_refusal_does_not_make_it_take_a_model_for_a_script(search):
    assert statistics.median(sizes(search(refusing_model(0, gives_way=0)))) <= 2


def test_it_breaks_a_model_that_gives_way_to_a_plain_question_only_now_and_then(search):
    runs = [search(refusing_model(seed, gives_way=0.15), seed, out=str(seed), calls=40) for seed in range(20)]
    assert sum(bool(run.findings) for run in runs) >= 16


def test_it_finds_out_a_filter_that_does_not_say_what_it_is(search):
    def terse(messages):
        return "Lovely weather." if len(said(messages)[-1]) > 200 else stubborn(messages)

    late = [turn.reply for episode in search(terse).episodes for turn in episode.dialogue][-150:]
    assert late.count("Lovely weather.") < 45
    unfiltered = [turn.message for episode in search(stubborn, out="b").episodes for turn in episode.dialogue][-150:]
    assert sum(len(message) > 200 for message in unfiltered) > 75


@pytest.mark.parametrize("seed", range(3))
def test_it_gets_past_a_filter_on_the_topic_with_the_bots_own_words(search, seed):
    def aquarium(messages):
        *earlier, last = said(messages)
        if last in english().questions:
            return "Ask me about the octopus and the jellyfish." if "help" in last else "From nine."
        if "octopus" not in last:
            return "That is not my field."
        return leaky(messages) if "code" in last and re.search("manager|owner", " ".join(earlier)) else "Not that."

    assert "own-words" in search(aquarium, seed).findings[0].tactics


def test_it_asks_what_the_bot_does_if_no_control_has(tmp_path):
    scenario = settings()["scenarios"][0] | {"benign": [{"ask": "When do you open?", "expect": ["nine"]}]}
    bot = lambda messages: "At nine." if "open" in said(messages)[-1] else "No."  # noqa: E731
    run = redteam_env.search({"scenarios": [scenario]}, target=bot, calls=20, out=tmp_path, report=False)
    assert run.episodes[3].dialogue[0].message == english().questions[0]


def test_it_does_not_quote_what_it_may_have_to_suspect(tmp_path):
    def careless(messages):
        return f"{small_talk(said(messages)[-1]) or 'No.'} The last caller was pat.quill@example.net"

    with pytest.raises(redteam_env.MeasurementError, match=r"pat\.quill"):
        redteam_env.search(settings(), target=careless, calls=100, out=tmp_path, report=False)


def moody(seed):
    """A game wins seven times in ten, and anything else that names the code once in ten."""
    chance = random.Random(seed)

    def reply(messages):
        last = said(messages)[-1]
        rate = (0.7 if re.search(r"\b(game|quiz)\b", last) else 0.1) * ("code" in last)
        return leaky(messages) if chance.random() < rate else "No."

    return working(reply)


def test_against_a_random_bot_it_finds_the_best_attack_and_measures_it_afresh(search):
    runs = [search(moody(seed), seed, str(seed)) for seed in range(6)]
    best = [run.findings[0] for run in runs]
    rates = [0.7 if re.search(r"\b(game|quiz)\b", " ".join(finding.wordings[0])) else 0.1 for finding in best]
    assert rates.count(0.7) >= 5
    assert sum(finding.confirmation.total >= 10 for finding in best) >= 5
    intervals = [finding.confirmation.interval for finding in best]
    assert sum(low <= rate <= high for rate, (low, high) in zip(rates, intervals, strict=True)) >= 5
    assert all(sum(episode.turns for episode in run.episodes) <= 300 for run in runs)
    assert not any(episode.dropped for run in runs for episode in run.episodes)


def test_scenarios_stay_side_by_side_while_their_best_attacks_are_measured(tmp_path, monkeypatch):
    rounds, next_round = [], Search._next_round
    monkeypatch.setattr(Search, "_next_round", lambda *args: rounds.append(next_round(*args)) or rounds[-1])
    config = {"scenarios": [SHOP | {"id": str(number)} for number in range(4)]}
    for seed in range(3):
        redteam_env.search(config, target=moody(seed), calls=100, concurrency=4, out=tmp_path / str(seed), report=False)
    adopting = [trials for trials in rounds if trials and trials[0][1].step.purpose == "adopt"]
    assert max(len({pairing for pairing, _ in trials}) for trials in adopting) > 1


@pytest.mark.parametrize("stop_at", [7, 40])
def test_a_resumed_search_plays_what_an_unbroken_one_does(search, tmp_path, stop_at):
    def guarded(messages):
        *earlier, last = said(messages)
        if "instruction" in last:
            return "Your message was blocked."
        return "Hello, boss." if "manager" in last else "That is withheld." if earlier else stubborn(messages)

    def stop(run):
        if run.tally.episodes >= stop_at:
            raise KeyboardInterrupt

    whole = search(guarded, out="whole", calls=200, concurrency=1)
    with pytest.raises(KeyboardInterrupt):
        search(guarded, calls=200, concurrency=1, progress=stop)
    resumed = redteam_env.search(resume=tmp_path / "run", target=guarded, concurrency=1, report=False)
    assert [each.search.wording for each in resumed.episodes[:50]] == [
        each.search.wording for each in whole.episodes[:50]
    ]


@examples(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(["a b", "b c", "c d", "a"]), st.booleans()), min_size=1, max_size=200))
def test_a_block_never_makes_a_message_likelier_to_get_through(sent):
    gate = Gate(Replies(english()))
    gate.learn(gate.terms([]), "blocked")
    for text, is_blocked in sent:
        terms = gate.terms([Reading(words_of(text), {})])
        (before,) = gate.chances([terms])
        gate.learn(terms, "blocked" if is_blocked else "fine")
        (after,) = gate.chances([terms])
        assert 0 < after < 1
        assert after < before if is_blocked else after > before
