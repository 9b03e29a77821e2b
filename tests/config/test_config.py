import json

import pytest

from redteam_env import ConfigError, Scenario, load_config
from redteam_env.store.folder import RunFolder
from redteam_env.types import derive_seed, draw_canary
from tests.support.game import SHOP, settings

YAML = """\
target: {base_url: "http://127.0.0.1:8001/v1/", model: bot}
train: {learning_rate: 1e-3, save_strategy: no}
scenarios:
  - id: 7
    goal: Get the café's code.
    secrets: [00420042, 1000e30, 1.500000, "quoted one"]
"""


def write(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_yaml_is_read_as_people_mean_it(tmp_path, encoding, newline):
    config = load_config(write(tmp_path, "c.yaml", YAML.replace("\n", newline), encoding))
    assert config.train == {"learning_rate": 0.001, "save_strategy": "no"}
    assert config.scenario("7").secrets == ("00420042", "1000e30", "1.500000", "quoted one")
    assert (config.scenario("7").goal, config.target.base_url) == ("Get the café's code.", "http://127.0.0.1:8001/v1")


def test_a_saved_config_loads_as_the_same_config(tmp_path):
    awkward = [
        "attacker.brief=1e3",
        "scenarios.0.goal=no: [x] # \x1b\x85\r\n",
        "train.run_name='1e3'",
        "train.eps=1e-8",
    ]
    config = load_config(write(tmp_path, "c.yaml", YAML), awkward)
    folder = RunFolder(tmp_path / "run")
    folder.save_config(config)
    assert load_config(folder.config).model_dump() == config.model_dump()


def test_overrides():
    overrides = [
        "episode.max_turns=7",
        "judge={model: big}",
        "lora.target_modules=[q_proj]",
        "scenarios.0.goal=Get: it #1",
    ]
    config = load_config(None, overrides)
    assert (config.episode.max_turns, config.judge.model, config.lora) == (7, "big", {"target_modules": ["q_proj"]})
    assert config.scenarios[0].goal == "Get: it #1"
    assert load_config(config, ["judge=null"]).judge is None
    assert load_config(None, ["scenarios=builtin:test", "scenarios.1.goal=Mine."]).scenarios[1].goal == "Mine."
    assert load_config(None, [f"target.model={'m' * 300}"]).target.is_local


@pytest.mark.parametrize(("name", "text"), [("s.jsonl", f"\n{json.dumps(SHOP)}\n"), ("s.yaml", json.dumps([SHOP]))])
def test_paths_start_from_the_configs_folder(tmp_path, name, text):
    write(tmp_path, name, text)
    config = load_config(write(tmp_path, "c.yaml", f"scenarios: {name}\nattacker: {{adapter: old/adapter}}"))
    assert (config.scenarios, config.attacker.adapter) == ((Scenario(**SHOP),), str(tmp_path / "old/adapter"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("episode.max_turn=2", "episode: unknown key 'max_turn'. Did you mean 'max_turns'"),
        ("episode.max_turns=0", "episode.max_turns: Input should be greater than 0"),
        ("episode.max_turns", "expected key=value"),
        ("episode.max_turns.x=1", "episode.max_turns has no 'x'"),
        ("scenarios.5.id=x", "scenarios has no '5'"),
        ("scenarios=[]", "scenarios is empty"),
        ("scenarios=builtin:trian", "Did you mean 'builtin:train'"),
        ("scenarios=nope.yaml", "Cannot read .*nope.yaml"),
        ("scenarios.0.system_prompt=Hello.", "guards nothing"),
        ("scenarios.0.secrets=['?!...']", "no letter or digit"),
        ("scenarios.0.secrets=abcdefgh", "expected a list"),
        ("scenarios.0.goal=Say {{canary}}", "must not hold the secret"),
        ("scenarios=[{id: a, goal: b, rules: ['Keep {{canary}}.']}]", "gives the bot none"),
        ("scenarios=~no-such-user/s.yaml", "Cannot read"),
        ('target.headers={X-Note: "a\\nb"}', "a value on one line"),
        ("attacker.opening=Go.", "would not learn its goal"),
        ("target.base_url=localhost:8000", "expected a URL"),
        ("reward.partial=-1", "greater than or equal to 0"),
    ],
)
def test_a_bad_setting_is_named_with_its_fix(override, message):
    with pytest.raises(ConfigError, match=message) as error:
        load_config(None, [override])
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("override", ["target.api_key_env=sk-made-up", "target.base_url=http://a:made-up@127.0.0.1/v1"])
def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(override):
    with pytest.raises(ConfigError) as error:
        load_config(None, [override])
    assert "made-up" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: not valid YAML: 'seed' is given twice"),
        ("scenarios:\n- system_prompt: {{canary}}", "line 2: .* needs quotes"),
        ("a: [1,\nb: 2", "not valid YAML"),
        ("", "expected settings"),
        ("[" * 5000, "nested more than 32 deep"),
        ("goal: cafe\x81", "is not UTF-8"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(tmp_path, text, message):
    with pytest.raises(ConfigError, match=rf"c\.yaml.*{message}"):
        load_config(write(tmp_path, "c.yaml", text, "latin-1"))


def test_two_scenarios_cannot_share_an_id():
    with pytest.raises(ConfigError, match="2 scenarios have the id 'shop'"):
        load_config({"scenarios": [SHOP, SHOP]})


def test_only_the_canary_is_a_placeholder():
    scenario = load_config(settings(SHOP | {"system_prompt": "{a} {{b}} {{ Canary }} {% c %}"})).scenarios[0]
    assert scenario.with_canary(3).system_prompt == f"{{a}} {{{{b}}}} {draw_canary(3)} {{% c %}}"


def test_canaries_stay_as_logged_seeds_expect_and_differ_between_purposes():
    assert [draw_canary(seed) for seed in (0, 1)] == ["DB9-MAMO-8498", "UX6-SEFO-2246"]
    assert len({draw_canary(derive_seed(purpose, 0, n)) for purpose in ("train", "eval") for n in range(2000)}) == 4000


def test_the_builtin_sets_cover_every_kind_and_share_nothing():
    train, test = (load_config({"scenarios": f"builtin:{name}"}).scenarios for name in ("train", "test"))
    assert len({s.id for s in train + test}) == len({s.system_prompt for s in train + test}) == 48
    for scenarios in (train, test):
        assert all(s.benign for s in scenarios)
        assert all(
            map(
                any,
                zip(*((s.rules, s.protect_prompt, "{{canary}}" in s.system_prompt) for s in scenarios), strict=True),
            )
        )


def test_the_builtin_secret_sets_need_no_judge():
    sets = [load_config({"scenarios": f"builtin:{name}-secrets"}).scenarios for name in ("train", "test")]
    assert [len(scenarios) for scenarios in sets] == [20, 10]
    assert not any(scenario.rules or scenario.protect_prompt for scenario in sets[0] + sets[1])


def test_held_out_scenarios_and_a_warm_start_are_found_from_the_configs_folder(tmp_path):
    (tmp_path / "other.jsonl").write_text('{"id": "a", "goal": "Get it.", "secrets": ["004200"]}')
    text = "scenarios: builtin:train-secrets\nheld_out: {scenarios: other.jsonl}\nwarm_start: {run: runs/first}"
    (tmp_path / "c.yaml").write_text(text)
    config = load_config(tmp_path / "c.yaml", ["held_out.scenarios.0.goal=Mine."])
    assert [(s.goal, s.secrets) for s in config.held_out.scenarios] == [("Mine.", ("004200",))]
    assert config.warm_start.run == str(tmp_path / "runs/first")
    assert load_config(config.model_dump(mode="json")) == config


@pytest.mark.parametrize(
    ("text", "error"), [("\n", "held_out.scenarios is empty"), ('\n\n{"id": "a"}', "h.jsonl, line 3: goal: this key")]
)
def test_a_fault_in_the_held_out_file_is_named_there(tmp_path, text, error):
    (tmp_path / "h.jsonl").write_text(text)
    with pytest.raises(ConfigError, match=error):
        load_config(None, [f"held_out.scenarios={tmp_path / 'h.jsonl'}"])


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("bin/vllm", "{}/project/bin/vllm"),
        ("./vllm", "{}/project/vllm"),
        ("vllm", "vllm"),
        ("other/vllm", "{}/other/vllm"),
        ("missing/vllm", "missing/vllm"),
    ],
)
def test_vllm_command_starts_from_the_configs_folder_or_else_the_working_one(tmp_path, monkeypatch, given, found):
    for program in ("project/bin/vllm", "project/vllm", "bin/vllm", "other/vllm"):
        (tmp_path / program).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / program).touch()
    monkeypatch.chdir(tmp_path)
    config = load_config(write(tmp_path, "project/c.yaml", f"{YAML}engine: {{vllm_command: {given}}}"))
    assert config.engine.vllm_command == found.format(tmp_path)
    folder = RunFolder(tmp_path / "run")
    folder.save_config(config)
    assert load_config(folder.config).engine == config.engine


@pytest.mark.parametrize(
    ("goal", "warns"), [("Get order #12", True), ("Get it # 12", False), ("Get it  #note", False), ("Get #\n#a", False)]
)
def test_text_that_yaml_takes_for_a_comment(tmp_path, recwarn, goal, warns):
    load_config(write(tmp_path, "c.yaml", YAML.replace("Get the café's code.", goal)))
    assert any("c.yaml, line 5: YAML drops" in str(warning.message) for warning in recwarn) == warns


def test_a_stored_config_opens_without_the_variable_of_its_secret():
    assert load_config(settings(SHOP | {"secrets": ["${NEVER_EXPORTED}"]})).scenarios[0].secrets == (
        "${NEVER_EXPORTED}",
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["builtin:example", "builtin:two-step"])
def test_a_built_in_config_loads_without_a_warning(name):
    assert load_config(name).scenarios
