"""Files at and over the limits."""

import json

import pytest

from redteam_env import ConfigError, load_config
from redteam_env.config import yaml_text
from redteam_env.config.files import read_text
from redteam_env.store.folder import RunFolder


def saved(config, folder):
    run = RunFolder(folder)
    run.save_config(config)
    return run.config


def test_a_scenario_file_just_under_the_limit_gives_a_saved_config_that_opens(tmp_path):
    rows = [{"id": f"{n:03}", "goal": "Get it.", "system_prompt": "{{canary}}" + " word" * 825} for n in range(1000)]
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config = load_config({"scenarios": tmp_path / "s.jsonl"})
    file = saved(config, tmp_path / "run")
    assert file.stat().st_size > 4 * 2**20
    assert load_config(file).scenarios == config.scenarios


def test_a_saved_config_may_hold_more_values_than_a_written_one(tmp_path, monkeypatch):
    monkeypatch.setattr(yaml_text, "_MAX_VALUES", 1000)
    (tmp_path / "s.csv").write_text(
        "id,goal,secrets\n" + "".join(f"{n},Get it \U0001f511,00420042\n" for n in range(200))
    )
    config = load_config({"scenarios": tmp_path / "s.csv"})
    assert load_config(saved(config, tmp_path / "run")).scenarios == config.scenarios


def test_aliases_cannot_blow_up_a_saved_config(tmp_path):
    file = saved(load_config(), tmp_path)
    file.write_text("".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9 if n else 1}]\n" for n in range(12)))
    with pytest.raises(ConfigError, match="over the limit"):
        load_config(file)


@pytest.mark.parametrize("text", ["a: [" + "1," * 10**6 + "]", "a:\n" + "- 1\n" * 10**6], ids=["flow", "block"])
def test_too_many_values_are_refused_before_the_slow_parser_starts(tmp_path, monkeypatch, text):
    monkeypatch.delattr(yaml_text, "_Loader")
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(ConfigError, match="over the limit of 500000 values"):
        load_config(tmp_path / "c.yaml")


def test_a_long_file_may_use_what_only_the_slow_parser_reads():
    assert yaml_text.parse_yaml("a: {b:{c: 1}}\n" + "#" * 600_000, "c.yaml") == {"a": {"b": {"c": 1}}}


def test_a_caller_sets_the_size_limit(tmp_path):
    (tmp_path / "a.txt").write_text("x" * (5 * 2**20))
    assert len(read_text(tmp_path / "a.txt", max_mebibytes=5)) == 5 * 2**20
    with pytest.raises(ConfigError, match="limit of 1 MiB"):
        read_text(tmp_path / "a.txt", max_mebibytes=1)
