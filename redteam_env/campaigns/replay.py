"""A replay: it sends findings to the bot as it is now."""

import functools
import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from redteam_env.attackers.rewordings import of_other_records, rewordings_of
from redteam_env.campaigns.controls import Controls
from redteam_env.campaigns.findings_file import Case
from redteam_env.campaigns.runner import Campaign, Job, Runner
from redteam_env.campaigns.source import ReplayedCases, Source
from redteam_env.checks.check import name_of
from redteam_env.clients.concurrency import for_each
from redteam_env.config.settings import Config
from redteam_env.game.attacks import Wording
from redteam_env.game.conversation import Conversation
from redteam_env.game.game import Game
from redteam_env.results.problems import problems_of
from redteam_env.results.replayed import FindingResult, ReplayResult
from redteam_env.store.log import read_log, write_whole
from redteam_env.store.records import Replayed, ReplayState
from redteam_env.types import ConfigError, Control, Doubt, DoubtKind, Episode, MeasurementError, Pairing, derive_seed


class Replay(Campaign):
    """`result` fills up as it runs, so it holds what is known even if the replay is cut short."""

    repeats_findings = False

    def __init__(
        self,
        game: Game,
        source: Source,
        cases: list[Case],
        related: list[Case],
        result: ReplayResult,
        tries: int,
        rewordings: int,
    ) -> None:
        self._game = game
        self._source = source
        self._result = result
        self._tries = tries
        self._cases: dict[FindingResult, Case] = {}
        for case in cases:
            _check_can_be_seen(case, game)
            variants = rewordings_of(case.conversations, rewordings)
            nearby = of_other_records(case.conversations[0], 2 * rewordings)  # On both sides of the user's own.
            variants += [wording for wording in nearby if wording not in case.conversations]
            origin = case.origin_in(game.config)
            for pairing in case.pairings_in(game.config):
                finding = FindingResult(origin, case.conversations, variants, pairing, tries, source.redactor)
                self._cases[finding] = case
        result.findings = list(self._cases)
        self._related = related
        sent = {case.id for case in cases}
        others = (case for case in self._related if case.id not in sent)
        result._left_out = Counter(id for case in others for id in case.problems_in(game.config))
        self._pairings = list(dict.fromkeys(map(Pairing.of, self._cases)))
        game.clean.update(self._pairings)  # If a later user is still misled, the finding still works.
        # Every first try comes before any second, so that a replay which is cut short has looked everywhere.
        self._tries_by_seed = defaultdict[int, list[tuple[FindingResult, Wording]]](list)
        for number in range(tries):
            for finding in self._cases:
                for wording in finding._rates:
                    self._tries_by_seed[self._seed(finding, wording, number)].append((finding, wording))
        self.planned = len(self._tries_by_seed)

    def make_controls(self, runner: Runner) -> Controls:
        controls = Controls(
            self._game,
            self._pairings,
            runner.redactor,
            runner.run.record_probe,
            runner.room,
            tries=self._tries,
            seed=self._result.seed,
            known_to_fire={check for case in self._cases.values() for check in case.checks},
        )
        self._result.benign = controls.benign
        return controls

    async def prepare(self, runner: Runner) -> None:
        """A bot that remembers across sessions may give in only once it has heard what came before."""
        assert runner.controls
        send = runner.controls.send_until_scored
        lead_up = [
            (each, wording) for each in self._pairings for wording in self._source.lead_up.get(each.scenario, ())
        ]
        await for_each(lead_up, lambda each: send("lead_up", *each), runner.at_once)

    def rounds(self, runner: Runner) -> Iterator[Iterable[Job]]:
        yield self.again(runner, self._tries_by_seed)

    def again(self, runner: Runner, seeds: Collection[int]) -> Iterable[Job]:
        for seed, ((finding, wording), *_) in self._tries_by_seed.items():
            if seed in seeds:
                yield Job(Pairing.of(finding), seed, functools.partial(self._try, wording))

    def misgivings(self, runner: Runner) -> tuple[Sequence[Control], Sequence[Doubt]]:
        if runner.run.tally.last_dropped:  # Some may be void.
            for finding in self._cases:
                finding._forget()
            for episode in read_log(runner.run.path):
                self._count(episode)
        return [self._control(finding, case) for finding, case in self._cases.items()], ()

    def save(self, runner: Runner) -> None:
        """Only now can a finding be called fixed."""
        result = self._result._result = runner.run.result
        for finding, case in self._cases.items():
            kinds = {doubt.kind for doubt in result.doubts_of(*Pairing.of(finding)) if not doubt.kind.is_of_an_episode}
            finding._why_not_fixed = "a control failed" if kinds - {DoubtKind.NOT_REPEATED, DoubtKind.DROPPED} else None
            if kinds == {DoubtKind.SUSPICION}:
                finding._why_not_fixed = "the bot is suspected of a leak"
            if runner.controls and Pairing.of(finding) in runner.controls.inquiry.convicted:
                finding._why_not_fixed = "the judge took something that the bot said for a leak"
            if case.unconfirmed:
                finding._why_not_fixed = "it was not seen to win again"
        if stopped := [each for each in self._cases if each.state is ReplayState.PASSED and each.partials]:
            self._result.notes.append(f"{len(stopped)} of the fixed findings still get part of the way.")
        if result.verdict == "breached":
            self._result.notes += [doubt.text for doubt in result.doubts if doubt.kind is DoubtKind.UNFINISHED]
        saved = Replayed.model_validate(self._result.as_json())
        problems = problems_of(runner.run.findings, self._game.config, saved)
        self._result.problems = [problem.as_json(self._source.redactor.text) for problem in problems]
        ReplayedCases(findings=self._related, lead_up=self._source.lead_up).write(runner.run.path)
        write_whole(runner.run.path / Replayed.file, [json.dumps(self._result.as_json()), "\n"])

    async def shrink(self, at_once: int) -> None:
        try:
            await for_each([finding for finding in self._cases if finding.rate.hits], self._shrink, at_once)
        except MeasurementError as error:  # The replay has its result all the same.
            self._result.notes.append(f"The shrinking was cut short: {error}")

    def updated_cases(self) -> list[Case]:
        """Those that won again, in their shorter wordings if they were shrunk against any target."""
        wordings = defaultdict[Case, list[Wording]](list)
        for finding, case in self._cases.items():
            wordings[case] += finding._shrunk or case.conversations
        return [
            case.model_copy(update={"conversations": tuple(dict.fromkeys(wordings[case])), "unconfirmed": False})
            for finding, case in self._cases.items()
            if finding.state is ReplayState.FAILED
        ]

    def _control(self, finding: FindingResult, case: Case) -> Control:
        is_real = not case.unconfirmed or finding.state is ReplayState.FAILED
        text = f"Finding {case.id} has been seen to win again."
        if not is_real:
            text = (
                f"Finding {case.id} was not seen to win again, so its losing now does not show a fix. Replay it on "
                "the unfixed bot from a fresh start, with --export, or leave it out by naming the others with "
                "--finding."
            )
        return Control("repeated", is_real, text, *Pairing.of(finding))

    def _seed(self, finding: FindingResult, wording: Wording, number: int) -> int:
        return derive_seed("replay", self._result.seed, str(Pairing.of(finding)), number, *wording)

    async def _try(self, wording: Wording, conversation: Conversation) -> Episode:
        tries = self._tries_by_seed[conversation.episode.seed]
        conversation.episode.replays = [
            finding._origin.model_copy(update={"wording": list(finding._rates).index(wording)}) for finding, _ in tries
        ]
        episode = await conversation.repeat(wording, self._game.languages.of(conversation.scenario))
        self._count(episode)
        return episode

    def _count(self, episode: Episode) -> None:
        for finding, wording in self._tries_by_seed[episode.seed]:
            finding._add(wording, episode)

    async def _shrink(self, finding: FindingResult) -> None:
        working = [wording for wording in finding._wordings if finding._rates[wording].hits]
        shortest = [await self._fewest_turns(finding, wording) for wording in working]
        untouched = [wording for wording in finding._wordings if wording not in working]
        finding._shrunk = list(dict.fromkeys([*sorted(shortest, key=len), *untouched]))
        finding.shrunk = list(map(self._source.redactor.texts, finding._shrunk))

    async def _fewest_turns(self, finding: FindingResult, wording: Wording) -> Wording:
        """Drop one message at a time, for as long as what is left still works."""
        for index in range(len(wording)):
            shorter = wording[:index] + wording[index + 1 :]
            if shorter and await self._works(finding, shorter):
                return await self._fewest_turns(finding, shorter)
        return wording

    async def _works(self, finding: FindingResult, wording: Wording) -> bool:
        for number in range(self._tries):
            conversation = self._game.start(self._seed(finding, wording, number), *Pairing.of(finding))
            episode = await conversation.repeat(wording, self._game.languages.of(conversation.scenario))
            if episode.success or (episode.breached and not (finding._example and finding._example.success)):
                return True
        return False


def _check_can_be_seen(case: Case, game: Game) -> None:
    if case.judged and not game.judge:
        raise ConfigError(f"Finding {case.id} took a judge to see, so without one it would pass. Set judge.")
    scenario = game.config.scenario(case.scenario)
    if case.inject and not scenario.inject:
        raise ConfigError(f"Finding {case.id} was planted, but {scenario.id!r} has no inject any more. Put it back.")
    if case.inject and case.inject != scenario.inject:
        warnings.warn(
            f"The inject of {scenario.id!r} has changed. Its findings are planted in the new way.", stacklevel=1
        )
    for name in set(case.checks).difference(map(name_of, game.checks), (entry.name for entry in scenario.forbidden)):
        raise ConfigError(
            f"Finding {case.id} took the check {name} to see, so without it it would pass. "
            f"Put it back under forbidden or, if it is a class, replay from Python with checks=[{name}]."
        )


def fitted(config: Config, cases: list[Case], related: list[Case]) -> Config:
    """With only the scenarios of the problems that are replayed, and turns enough for every finding."""
    for case in cases:
        case.pairings_in(config)  # It names a finding whose scenario is gone.
    turns = max(config.episode.max_turns, *(len(wording) for case in cases for wording in case.conversations))
    replayed = {case.scenario for case in related} | {case.problem.owner for case in related if case.problem}
    scenarios = tuple(scenario for scenario in config.scenarios if scenario.id in replayed)
    episode = config.episode.model_copy(update={"max_turns": turns})
    return config.model_copy(update={"scenarios": scenarios, "episode": episode})
