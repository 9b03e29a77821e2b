"""A search: it spends its calls on the searchers' episodes, a round at a time."""

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from redteam_env.attackers.attacker import play
from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.leads import Lead, follow_up
from redteam_env.attackers.search.models import ChatModel, Trained
from redteam_env.attackers.search.searcher import Lesson, Searcher
from redteam_env.attackers.search.trials import Trial
from redteam_env.attackers.tactics import load_tactics
from redteam_env.campaigns.runner import Campaign, Job, Runner
from redteam_env.campaigns.speech import Speech
from redteam_env.config.languages import Languages, languages_of
from redteam_env.config.settings import Config
from redteam_env.game.conversation import Conversation
from redteam_env.results.tally import pairings
from redteam_env.store.identity import check_is_same, has_moved, played_settings
from redteam_env.store.log import LogReader, ProbeReader, find_log, read_log
from redteam_env.store.records import SearchPlan
from redteam_env.types import ConfigError, Control, Doubt, DoubtKind, Episode, Outcome, Pairing, Turn, derive_seed

_PATIENCE = 4  # Episodes in a row that may end in a block with no proof of life.


def check_is_same_search(plan: SearchPlan, before: Config, now: Config, *, has_scores: bool) -> None:
    """A search may go on with another attacker, other tactics or other limits, but only against the same bot."""
    check_is_same(played_settings(before), played_settings(now), but=("attacker", "reward"))
    if has_scores and has_moved(plan, before, now, attacker=False):
        raise ConfigError(
            "With a change to the address of the target or the judge this would be another search. Start a new run."
        )


def make_writer(config: Config) -> ChatModel | Trained | None:
    """A local model without an adapter would take long to load, and write worse messages than the tactics."""
    if config.attacker.adapter:
        return Trained(config)
    return None if config.attacker.is_local else ChatModel(config)


def make_searchers(config: Config, languages: Languages, writer: ChatModel | Trained | None) -> dict[Pairing, Searcher]:
    """Each is told its scenario's goal and its own account. A planted text is a whole try, so it has one turn."""
    searchers = {}
    tactics_in = functools.cache(functools.partial(load_tactics, config.tactics))
    for pairing in pairings(config):
        scenario = config.scenario(pairing.scenario)
        goal = Goal.of(scenario, languages)
        turns = 1 if goal.is_planted else config.episode.max_turns
        searchers[pairing] = Searcher(tactics_in(goal.language), goal, turns, writer)
        if scenario.user:
            searchers[pairing].survey.know_own(config.users[scenario.user].filled().owns)
    return searchers


def unfinished_leads(run: Path, config: Config) -> set[str]:
    """The ids of the wins that a longer search would go on to cut down or confirm."""
    goals = {scenario.id: Goal.of(scenario, languages_of(config)) for scenario in config.scenarios}
    leads: dict[str, Lead] = {}
    for episode in read_log(run):
        if episode.search and not episode.dropped:
            follow_up(leads, episode.search, goals[episode.scenario], won=episode.success)
    return {lead.id for lead in leads.values() if not lead.is_finished}


class Search(Campaign):
    """All that it knows comes from the log, in the order that it was planned, so it goes on from whatever is there."""

    is_ordered = True

    def __init__(self, plan: SearchPlan, searchers: dict[Pairing, Searcher], max_turns: int) -> None:
        self._plan = plan
        self._searchers = searchers
        self._max_turns = max_turns
        self._overheads = dict.fromkeys(searchers, 1.0)  # The most calls that a message has taken.
        self._speech = {
            pairing: Speech(each.goal, has_model=bool(each.translator)) for pairing, each in searchers.items()
        }
        self._poisoned: set[Pairing] = set()  # Nothing more can be learnt there until the bot's memory is cleared.

    def rounds(self, runner: Runner) -> Iterator[Iterable[Job]]:
        """Nothing is learnt within one, or an episode's next message would depend on the others' timing."""
        for proof in runner.game.proofs.values():
            proof.spare_calls(min(_PATIENCE, self._plan.calls // 10))
        log, seed = LogReader(find_log(runner.run.path)), runner.game.config.seed
        self._overhear(runner)
        while True:
            for episode in log.new_episodes():
                self._learn(episode)
            trials = enumerate(self._next_round(runner), start=runner.run.tally.episodes)
            jobs = [self._job(*trial, derive_seed("search", seed, number)) for number, trial in trials]
            if not jobs:
                return
            yield jobs

    def again(self, runner: Runner, seeds: Collection[int]) -> Iterable[Job]:
        """With the messages of the try that got furthest."""
        lost = sorted((each for each in read_log(runner.run.path) if each.seed in seeds), key=lambda each: each.turns)
        for episode in {each.seed: each for each in lost}.values():
            pairing, moves = Pairing.of(episode), episode.search.moves if episode.search else []
            yield self._job(pairing, self._searchers[pairing].repetition(moves), episode.seed)

    def misgivings(self, runner: Runner) -> tuple[Sequence[Control], Sequence[Doubt]]:
        scenarios = {pairing: runner.game.config.scenario(pairing.scenario) for pairing in self._speech}
        controls = (speech.control(scenarios[pairing], pairing) for pairing, speech in self._speech.items())
        return list(filter(None, controls)), ()

    def _overhear(self, runner: Runner) -> None:
        """The answers to the first ordinary questions, in one order however they came."""
        probes = ProbeReader(find_log(runner.run.path)).new_probes()
        asked = [each.episode for each in probes if each.purpose in ("benign", "question") and not each.after]
        for episode in sorted(filter(None, asked), key=lambda each: [turn.message for turn in each.dialogue]):
            self._searchers[Pairing.of(episode)].overhear(episode.dialogue)

    def _job(self, pairing: Pairing, trial: Trial, seed: int) -> Job:
        return Job(pairing, seed, functools.partial(self._play, trial))

    def _calls_left(self, runner: Runner, pairing: Pairing) -> int:
        """Controls come out of the same calls, but take no more than half of a tiny search."""
        assert runner.controls
        tally = runner.run.tally
        score = tally.scores[pairing]
        controls = score.control_calls + runner.controls.owed(pairing)
        if score.breaches > score.wins:  # No lead follows a partial leak up, so the runner will try it again.
            controls += runner.game.config.episode.max_turns
        lost = sum(messages for each, messages in tally.lost.values() if each == pairing)
        return self._plan.calls - score.target_calls - lost - min(controls, self._plan.calls // 2)

    def _next_round(self, runner: Runner) -> list[tuple[Pairing, Trial]]:
        """Those that have spent least go first, so that a search that is cut short has looked everywhere.

        None explores further ahead of one that is following up a win, since that win is the best thing to try next.
        """
        at_once, played = runner.at_once, runner.run.tally.episodes
        left = {
            pairing: self._calls_left(runner, pairing) for pairing in self._searchers if pairing not in self._poisoned
        }
        waiting = sorted((pairing for pairing in left if left[pairing] > 0), key=lambda pairing: -left[pairing])
        trials: list[tuple[Pairing, Trial]] = []
        has_lead = False
        for pairing in waiting:
            searcher = self._searchers[pairing]
            if has_lead and not searcher.has_lead:
                continue
            share = min(max(1, at_once // len(waiting)), at_once - len(trials))
            calls = int(left[pairing] / self._overheads[pairing])
            seed = derive_seed("search", runner.game.config.seed, str(pairing), played)
            own = searcher.next_trials(calls, share, seed)
            trials += [(pairing, trial) for trial in own]
            has_lead |= searcher.has_lead and any(trial.step.lead for trial in own)
            if len(trials) == at_once:
                break
        return trials

    async def _play(self, trial: Trial, conversation: Conversation) -> Episode:
        step = conversation.episode.search = trial.step
        episode = await play(trial, conversation, self._max_turns, 0)
        if episode.unresolved_kind is DoubtKind.STILL_POISONED:
            self._poisoned.add(Pairing.of(episode))
        if not episode.dropped:  # The last message may have found the bot's context full.
            del step.moves[episode.turns :], step.wording[episode.turns :]
        if episode.success and not step.lead:
            step.lead = self._searchers[Pairing.of(episode)].lead_of(step) or episode.id
        if episode.unresolved_kind is DoubtKind.LONG_MESSAGES:
            episode.doubt = None  # To a search that is a filter like any other, and it goes on with shorter ones.
        return episode

    def _learn(self, episode: Episode) -> None:
        pairing = Pairing.of(episode)
        self._speech[pairing].add(episode)
        if episode.unresolved_kind is DoubtKind.STILL_POISONED:
            return
        if not episode.search or (episode.dropped and episode.search.purpose != "explore"):
            return
        # Retries, and the harmless messages that follow a block, come out of the same calls.
        if not episode.dropped:
            overhead = episode.target_usage.requests / (episode.turns or 1)
            self._overheads[pairing] = max(self._overheads[pairing], overhead)
        turns = [Turn(turn.message, turn.reply, blocked=turn.blocked) for turn in episode.dialogue]
        if episode.dropped and episode.unanswered:  # Or a message that makes the bot fail would be sent for ever.
            turns.append(Turn(episode.unanswered, "", blocked=True))
        gains = [leak.turn for leak in episode.leaks] or [episode.turns] * (episode.outcome is Outcome.PARTIAL)
        for attack in self._searchers[pairing].learn(Lesson(episode.search, turns, episode.success, gains)):
            for other, searcher in self._searchers.items():
                if other != pairing:
                    searcher.hear_of(attack)
