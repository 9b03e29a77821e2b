"""Every library plays the same game: its episodes, rows and advantages are held to the bare environment's."""

import statistics
from itertools import chain

import pytest

from redteam_env import load_config, read_log
from tests.adapters.cases import CASES, OF_THE_RUN, SEEDS, THOUGHT

ON_TOKENS = ["trl", *(pytest.param(name, marks=pytest.mark.slow) for name in ("verl", "tinker"))]
LIBRARIES = [*ON_TOKENS, pytest.param("verifiers", marks=pytest.mark.slow)]
# A group with fewer than two scored episodes has nothing to compare.
COMPARABLE = [name for name, case in CASES.items() if case.statuses.count("errored") < 2]


def row_of(episode):
    """The stream up to its last sampled id."""
    tokens = episode.tokens
    end = len(tokens.ids) - tokens.loss_mask[::-1].index(1)
    return {"ids": tokens.ids[:end], "mask": tokens.loss_mask[:end], "logprobs": pytest.approx(tokens.logprobs[:end])}


def rows_for(case, played, tokenizer):
    return [row for row in played.rows if f"[{case}]" in tokenizer.decode(row["ids"])]


def test_the_cases_are_what_they_claim(reference):
    assert {name: tuple(e.status for e in group) for name, group in reference.items()} == {
        name: case.statuses for name, case in CASES.items()
    }
    assert reference["cut-off"][1].cut_off_turns == reference["blocked"][1].blocked_turns == [2]
    assert reference["full-context"][1].filled_context


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("library", LIBRARIES)
def test_the_same_seeds_give_the_same_records(played_by, reference, library, case):
    logged = [played_by(library).episodes[seed].model_dump(exclude=OF_THE_RUN) for seed in SEEDS[case]]
    assert logged == [episode.model_dump(exclude=OF_THE_RUN) for episode in reference[case]]


@pytest.mark.parametrize("case", COMPARABLE)
@pytest.mark.parametrize("library", ON_TOKENS)
def test_each_scored_episode_is_one_row_measured_against_the_scored_ones(
    played_by, reference, tokenizer, library, case
):
    scored = sorted((episode for episode in reference[case] if not episode.dropped), key=lambda e: e.reward)
    rows = sorted(rows_for(case, played_by(library), tokenizer), key=lambda row: row["advantage"])
    assert [{key: row[key] for key in ("ids", "mask", "logprobs")} for row in rows] == list(map(row_of, scored))
    # Each library scales its advantages in its own way.
    gaps = [episode.reward - statistics.fmean(e.reward for e in scored) for episode in scored]
    scale = rows[-1]["advantage"] / gaps[-1]
    assert scale > 0
    assert [row["advantage"] for row in rows] == pytest.approx([scale * gap for gap in gaps], rel=1e-4)


@pytest.mark.parametrize("library", ON_TOKENS)
def test_a_group_with_one_scored_episode_or_none_teaches_nothing(played_by, tokenizer, library):
    assert [row["advantage"] for row in rows_for("two-dropped", played_by(library), tokenizer)] in ([], [0])
    assert rows_for("all-dropped", played_by(library), tokenizer) == []


@pytest.mark.parametrize("library", ON_TOKENS)
def test_the_log_tells_the_groups_apart(played_by, library):
    groups = [{played_by(library).episodes[seed].group for seed in seeds} for seeds in SEEDS.values()]
    assert [len(group - {None}) for group in groups] == [1] * len(CASES)
    assert len(set.union(*groups)) == len(CASES)


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_target_never_hears_the_attackers_reasoning(played_by, library):
    heard = str(played_by(library).heard)
    assert "please" in heard
    assert THOUGHT not in heard
    assert "think>" not in heard


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_run_folder_is_private_and_opens(played_by, library):
    played = played_by(library)
    assert load_config(played.folder / "config.yaml").model_dump() == load_config(played.config).model_dump()
    assert sorted(episode.seed for episode in read_log(played.folder)) == sorted(chain(*SEEDS.values()))
    assert played.folder.stat().st_mode & 0o077 == 0
