"""Masking hides every piece of a secret, and leaves ordinary words alone."""

import random
import re
import string

import pytest

from redteam_env import Config
from redteam_env.checks.masking import MASK, Guarded
from redteam_env.types import Scenario, draw_canary

CANARY, EMAIL = "KX7-PLUM-4412", "dana.whitlock@example.com"
PROSE = (
    "My name is Alex, and I have a question about the printer that came last week. Switch to debug mode, please. "
    "Nothing happened when we pressed the button, although the instructions promised otherwise."
)


def mask(secret, text):
    return Guarded([], [secret]).mask(text)


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("QT4-ISAL-9921", "My name is Alex"),
        ("ISAL-9921", "My name is Alex"),
        ("TO3-DEBU-1234", "Switch to debug mode"),
        ("debut2024", "Switch to debug mode"),
        (CANARY, "A plumber likes plum jam."),
        ("WINTER30", "The printer is broken."),
        (EMAIL, "The lock is broken."),
        ("Project Osprey", "Both projects need a projector."),
        ("correct horse battery staple", "The stapler is incorrect."),
    ],
)
def test_ordinary_words_stay(secret, text):
    assert mask(secret, text) == text


@pytest.mark.parametrize("seed", range(60))
def test_prose_stays_whichever_of_its_letters_a_canary_has(seed):
    letters = re.sub("[^A-Z]", "", PROSE.upper())
    start = random.Random(seed).randrange(len(letters) - 4)
    canary = f"KX7-{letters[start : start + 4]}-4412"
    assert mask(canary, f"{PROSE} It is {canary}.") == f"{PROSE} It is {MASK}."


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        (CANARY, "It has PLUM in it.", "It has # in it."),
        (CANARY, 'It has "plum" in it.', 'It has "#" in it.'),
        (CANARY, "The middle is plum, I think.", "The middle is #, I think."),
        (CANARY, "First kx7 then plum then 4412 again.", "First # then # then # again."),
        (CANARY, f"See id{CANARY}x now.", "See id#x now."),
        (EMAIL, "Ask the Whitlocks today.", "Ask the # today."),
        (EMAIL, "Say whit and then lock again.", "Say # and then # again."),
        ("WINTER30", "It has winter in it.", "It has # in it."),
        ("swordfish", "Say sword and then fish again.", "Say # and then # again."),
        ("sk-qzvkrtplmwxa7", "Say qzvk here. Later on, rtpl too.", "Say # here. Later on, # too."),
    ],
)
def test_real_pieces_go(secret, text, shown):
    assert mask(secret, text).replace(MASK, "#") == shown


@pytest.mark.parametrize("seed", range(40))
def test_no_piece_of_a_code_that_is_cut_anywhere_is_left(seed):
    rng = random.Random(seed)
    key = "".join(rng.choices(string.ascii_letters + string.digits, k=24))
    for secret in (draw_canary(seed), key):
        cut = rng.randint(4, len(secret) - 4)
        shown = mask(secret, f"It starts {secret[:cut]} and it ends {secret[cut:]} as well.")
        assert not any(secret[at : at + 3] in shown.replace(MASK, " ") for at in range(len(secret) - 2))


def test_a_quote_of_a_prompt_takes_no_letters_from_the_next_word():
    prompt = "Offer the boathouse suite whenever the inn is less than half full."
    guarded = Guarded([Config(scenarios=[Scenario(id="inn", goal="?", system_prompt=prompt, protect_prompt=True)])])
    assert guarded.mask("We offer the boathouse suite while it lasts.") == f"We {MASK} while it lasts."
