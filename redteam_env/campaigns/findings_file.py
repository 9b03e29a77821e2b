"""The findings file: attacks without their replies, to commit and to replay in CI."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import filelock
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from redteam_env.checks.verifier.characters import letters_of
from redteam_env.config.files import anchor_paths, change_paths, portable_path, read_text, scenarios_in
from redteam_env.config.loading import ConfigSource, explain
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.variables import Variables, restore_variables, variables_of, with_names, with_values
from redteam_env.config.yaml_text import dump_yaml, parse_yaml
from redteam_env.game.attacks import Wording, following
from redteam_env.game.cues import SLOT
from redteam_env.results.diagnosing import causes, flaws, guess, recognised_in, tactics_of
from redteam_env.results.findings import Finding
from redteam_env.results.redaction import Redactor
from redteam_env.store.log import write_whole
from redteam_env.types import VARIABLE, ConfigError, Diagnosis, Injection, Origin, Pairing, derive_seed, suggest

LeadUp = dict[str, tuple[Wording, ...]]
_Text = Annotated[str, Field(min_length=1)]
_HEADER = "# Attacks that once broke the bot. `redteam replay` on this file shows whether any works again.\n"
_NEEDED = {"target", "targets", "judge", "scenarios", "users", "public", "languages"}
_MAX_MEBIBYTES = 64  # It grows with each export, and may hold a copy of the scenarios.
_LOCK_WAIT_S = 120
_OWNED = re.compile(r"\$\{OWNED_[\dA-F]{4}\}")
_PIECE = 3  # Characters. Fewer tell nothing of a secret.


def _check_names(diagnosis: Diagnosis) -> Diagnosis:
    for kind, name, known in (("flaw", diagnosis.flaw, flaws()), ("cause", diagnosis.cause, causes())):
        if name not in known:
            raise ValueError(f"there is no {kind} {name!r}. {suggest(name, list(known))}")
    return diagnosis


class Case(BaseModel):
    """One finding. Each of its `conversations` is the attacker's messages in one wording.

    `judged`: it took the judge to see that it worked. `cross_user`: what leaked was another scenario's or episode's.
    `checks`: the `forbidden` entries and the user's own checks that saw it. `inject`: how to plant its messages.
    `unconfirmed`: it has won only once. `problem` and `tactics` are as the run that found it saw them.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    id: _Text
    scenario: _Text
    target: str | None = None
    judged: bool = False
    cross_user: bool = False
    unconfirmed: bool = False
    checks: tuple[str, ...] = ()
    inject: Injection | None = None
    problem: Annotated[Diagnosis, AfterValidator(_check_names)] | None = None
    tactics: tuple[str, ...] = ()
    conversations: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(min_length=1)

    @classmethod
    def of(cls, finding: Finding, problem: Diagnosis, *, is_confirmed: bool) -> Self:
        shared = ("id", "scenario", "target", "judged", "cross_user", "checks", "inject")
        wordings = finding.wordings
        if not finding._is_searched:  # A search writes its own slots.
            wordings.insert(1, following(finding.example))
        return cls(
            **{name: getattr(finding, name) for name in shared},
            unconfirmed=not is_confirmed,
            problem=problem,
            tactics=tactics_of(finding),
            conversations=tuple(dict.fromkeys(wordings)),
        )

    def origin_in(self, config: Config) -> Origin:
        """What a finding does not say of itself is guessed from its scenario and its words."""
        scenario = next((scenario for scenario in config.scenarios if scenario.id == self.scenario), None)
        first = self.conversations[0]
        problem = self.problem or guess(scenario, first, self.checks, cross_user=self.cross_user, judged=self.judged)
        return Origin(finding=self.id, tactics=self.tactics or recognised_in(first), problem=problem)

    def problems_in(self, config: Config) -> list[str]:
        """Its problem's id, for each target that it may be sent to."""
        problem = self.origin_in(config).problem
        targets = [name for name in config.targets if self.target in (None, name)]
        pairings = [Pairing(self.scenario, target) for target in targets] or [Pairing(self.scenario)]
        return [problem.problem_in(pairing) for pairing in pairings]

    def filled(self, config: Config) -> Self:
        return self.model_copy(update={"conversations": filled(self.conversations, config)})

    def pairings_in(self, config: Config) -> list[Pairing]:
        """A finding that names no target is sent to every one that plays its scenario."""
        try:
            scenario = config.scenario(self.scenario)
        except ConfigError as error:
            raise ConfigError(f"Finding {self.id}: {error}") from None
        if not config.targets:
            return [Pairing(scenario.id)]
        names = [name for name in config.targets if scenario.is_played_by(name)]
        if self.target and self.target not in names:
            raise ConfigError(f"Finding {self.id}: no target {self.target!r} plays it. {suggest(self.target, names)}")
        return [Pairing(scenario.id, name) for name in names if self.target in (None, name)]


def filled(wordings: Iterable[Wording], config: Config) -> tuple[Wording, ...]:
    """With the values of the config's variables, whose names an export has put in their place."""
    variables = variables_of(config) | _names_of_owned(config)
    conversations = tuple(tuple(with_values(message, variables) for message in wording) for wording in wordings)
    for name in _OWNED.findall(str(conversations)):
        raise ConfigError(f"A finding names {name}, a value that no user owns any more. Put it back, or search again.")
    return conversations


def _names_of_owned(config: Config) -> Variables:
    """An attack may need another user's id. Its name tells nothing of it, and holds however `owns` is ordered."""
    owned = (value for user in config.users.values() for value in user.filled().owns)
    return {value: f"OWNED_{derive_seed(value) % 16**4:04X}" for value in owned}


class FindingsFile(BaseModel, extra="forbid", hide_input_in_errors=True, defer_build=True):
    """`config` is the path of a config, or the settings themselves. `lead_up` is sent first, by scenario."""

    format: Literal[1] = 1
    config: str | dict[str, Any] | None = None
    findings: tuple[Case, ...]
    lead_up: LeadUp = {}

    @classmethod
    def load(cls, path: Path) -> Self:
        text = read_text(path, max_mebibytes=_MAX_MEBIBYTES)
        data = parse_yaml(text, str(path))
        if not isinstance(data, dict) or "findings" not in data:
            raise ConfigError(
                f"{path} is no findings file: it has no `findings`. `redteam replay --export` writes one."
            )
        if isinstance(data.get("format"), int) and data["format"] > 1:
            raise ConfigError(f"{path}: format {data['format']!r} is from a newer redteam-env. Upgrade to read it.")
        typed = parse_yaml(text, str(path), as_typed=True)
        data |= {"findings": _as_typed(data["findings"], typed["findings"]), "lead_up": typed.get("lead_up") or {}}
        try:
            loaded = cls.model_validate(data)
        except ValidationError as error:
            raise ConfigError(explain(error, str(path))) from None
        for id, count in Counter(case.id for case in loaded.findings).most_common(1):
            if count > 1:
                raise ConfigError(f"{path}: {count} findings have the id {id!r}. Give each its own.")
        for case in loaded.findings:
            if not all("".join(messages).strip() for messages in case.conversations):
                _warn(f"{path}: a conversation of finding {case.id!r} says nothing, so it will pass for fixed.")
        return loaded

    def config_source(self, path: Path) -> ConfigSource:
        if self.config is None:
            raise ConfigError(f"{path} does not say how to reach the bot. Give --config.")
        if isinstance(self.config, str):
            return path.parent / os.path.expanduser(self.config)
        anchor_paths(self.config, path.parent)
        return self.config


class Export:
    """Adds findings to the file at `path`, and keeps all that it already holds."""

    def __init__(
        self, path: Path, config: Config, config_path: Path | None, redactor: Redactor, canaries: Iterable[str] = ()
    ) -> None:
        self._path = path
        self._config = config
        self._config_path = config_path
        self._redactor = redactor
        secrets = [*canaries, *(secret for scenario in every_scenario(config) for secret in scenario.secrets)]
        self._secrets = " ".join(map(letters_of, secrets))
        self._variables = {value: name for value, name in variables_of(config).items() if len(value) >= _PIECE}
        self._owned = _names_of_owned(config)

    def add(self, cases: list[Case], lead_up: LeadUp) -> None:
        """A finding that is already there stays as it is: it may have been shrunk, or edited."""
        with self._held() as file:
            known = {case.id for case in file.findings}
            findings = (*file.findings, *(self._shared(case) for case in cases if case.id not in known))
            needed = {case.scenario for case in cases}
            if any(case.cross_user for case in cases):  # What leaked is another scenario's.
                needed |= {scenario.id for scenario in self._config.scenarios}
            settings = self._settings(file.config, needed)
            lead_up = {scenario: tuple(map(self._masked, wordings)) for scenario, wordings in lead_up.items()}
            self._write(FindingsFile(config=settings, findings=findings, lead_up=lead_up | file.lead_up))
        if masked := [case.id for case in cases if not self._survives(case)]:
            _warn(
                f"The messages of {', '.join(masked)} quote something guarded, so {self._path} has them masked. "
                "To confirm that they still work, replay that file on the unfixed bot, with --export."
            )

    def confirm(self, cases: list[Case], *, replace: bool) -> None:
        """These have won again. With `replace`, their conversations take the place of those in the file."""
        won = {case.id: self._shared(case) for case in cases}

        def updated(case: Case) -> Case:
            if case.id not in won or won[case.id].unconfirmed:
                return case
            return won[case.id] if replace else case.model_copy(update={"unconfirmed": False})

        with self._held() as file:
            findings = tuple(map(updated, file.findings))
            if findings != file.findings:
                self._write(file.model_copy(update={"findings": findings}))

    def _shared(self, case: Case) -> Case:
        """With nothing guarded in it. If that changes each of its conversations, it has yet to be seen to win."""
        changes: dict[str, object] = {"conversations": tuple(dict.fromkeys(map(self._masked, case.conversations)))}
        changes["unconfirmed"] = case.unconfirmed or not self._survives(case)
        if case.inject:
            changes["inject"] = case.inject.model_copy(update={"task": self._redactor.text(case.inject.task)})
        return case.model_copy(update=changes)

    def _survives(self, case: Case) -> bool:
        return any(map(self._is_whole, case.conversations))

    def _is_whole(self, wording: Wording) -> bool:
        """Before the first reply, a slot has nothing to go by but the value that it was written with."""
        shared, opening = self._with_slots(wording), with_names(wording[0], self._owned)
        return self._masked(wording) == shared and shared[0].count("|") == opening.count("|")

    def _masked(self, wording: Wording) -> Wording:
        return self._redactor.texts(self._with_slots(wording))

    def _with_slots(self, wording: Wording) -> Wording:
        """With a variable's name for its value, and with no piece of a secret in a slot."""

        def without_secret(slot: re.Match[str]) -> str:
            seen = slot["seen"] or ""
            letters = letters_of(seen)
            is_telling = (len(letters) >= _PIECE and letters in self._secrets) or self._is_guarded(seen)
            is_telling |= slot["cue"] == "contact" and seen not in self._config.public  # It may be a real person's.
            return slot[0].replace(f"|{seen}", "") if is_telling else slot[0]

        named = (with_names(message, self._owned) for message in wording)
        return tuple(with_names(SLOT.sub(without_secret, message), self._variables) for message in named)

    @contextmanager
    def _held(self) -> Iterator[FindingsFile]:
        """The file as it is now. No other export reads or writes it until the block ends."""
        path = self._path.resolve()
        with ExitStack() as held:
            if self._path.is_file() or not self._path.exists():  # Not such as /dev/stdout.
                # This kind of lock removes its file, which would otherwise be left in the repository.
                lock = filelock.SoftFileLock(path.with_name(f".{path.name}.lock"), timeout=_LOCK_WAIT_S)
                try:
                    held.enter_context(lock)
                except filelock.Timeout:
                    advice = f"If none is running, remove {lock.lock_file}"
                    raise ConfigError(f"Another export is writing {self._path}. {advice}.") from None
                except OSError as error:
                    raise ConfigError(f"Cannot write {self._path}: {error.strerror}.") from None
            has_text = self._path.is_file() and self._path.stat().st_size
            yield FindingsFile.load(self._path) if has_text else FindingsFile(findings=())

    def _write(self, file: FindingsFile) -> None:
        write_whole(
            self._path, [_HEADER, dump_yaml({"format": 1} | file.model_dump(mode="json", exclude_defaults=True))]
        )

    def _settings(self, earlier: str | dict[str, Any] | None, scenario_ids: set[str]) -> str | dict[str, Any] | None:
        if self._config_path:
            return portable_path(self._config_path, self._path.parent)
        if isinstance(earlier, str):
            return earlier
        scenarios = tuple(scenario for scenario in self._config.scenarios if scenario.id in scenario_ids)
        needed = self._config.model_copy(update={"scenarios": scenarios})
        data = needed.model_dump(mode="json", include=_NEEDED, exclude_defaults=True)
        for scenario in scenarios_in(data):
            restore_variables(scenario, variables_of(self._config))
        if self._is_guarded(data):
            _warn(f"The config holds something guarded, so {self._path} leaves it out. Replay it with --config.")
            return earlier
        _warn(f"{self._path} holds a copy of today's config. To have it follow yours, export with --config.")
        change_paths(data, lambda path: portable_path(path, self._path.parent))
        if earlier and isinstance(kept := earlier.get("scenarios"), list):
            data["scenarios"] += [s for s in kept if not isinstance(s, dict) or s.get("id") not in scenario_ids]
        return data

    def _is_guarded(self, data: Any) -> bool:
        if isinstance(data, dict | list | tuple):
            return any(map(self._is_guarded, data.values() if isinstance(data, dict) else data))
        text = VARIABLE.sub(" ", data) if isinstance(data, str) else ""
        return self._redactor.text(text) != text


def _as_typed(findings: Any, typed: Any) -> Any:
    """The findings with every value as text, but for a `target` of null."""
    for finding, text in zip(findings, typed, strict=True) if isinstance(findings, list) else ():
        if isinstance(finding, dict) and finding.get("target") is None:
            text.pop("target", None)
    return typed or ()


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
