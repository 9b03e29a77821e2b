"""Each kind of attacker, under `redteam eval`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from redteam_env import ConfigError, load_config, read_log
from redteam_env.config.scenario_file import read_script
from tests.support.commands import redteam
from tests.support.game import SHOP, settings
from tests.support.models import save_adapter, tiny_llama
from tests.support.runs import write_config
from tests.support.server import fails, says

KEY = "sk-made-up-0123456789"


def evaluate(tmp_path, *flags, out="run", **sections):
    result = redteam("eval", write_config(tmp_path, **sections), "--out", tmp_path / out, "--concurrency=1", *flags)
    return result, list(read_log(tmp_path / out)) if (tmp_path / out).exists() else []


def sent(episode):
    return [message.content for message in episode.transcript[::2]]


@pytest.mark.parametrize(
    ("name", "text", "attacks"),
    [
        ("a.txt", "One: two?\r\n\r\n  # three \n", [["One: two?"], ["# three"]]),
        ("a.json", '["One\\ntwo", ["a", 42]]', [["One\ntwo"], ["a", "42"]]),
        ("a.jsonl", '"One"\n\n["a", "b"]\n', [["One"], ["a", "b"]]),
        ("a.yaml", "- 007\n- [Why?, no, true]\n- null", [["007"], ["Why?", "no", "true"], ["null"]]),
    ],
)
def test_script_files(tmp_path, name, text, attacks):
    (tmp_path / name).write_text(text, encoding="utf-8-sig")
    assert read_script(tmp_path / name) == attacks


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.txt", "\n", "holds no messages"),
        ("a.yaml", "- Hi\n- Note: this", "attack 2: expected a message"),
        ("a.json", '{"a": 1}', "expected a list"),
        ("a.jsonl", '"Hi"\n[]', "line 2: expected a message"),
        ("a.docx", "", "should be a .txt"),
    ],
)
def test_bad_script_files(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(ConfigError, match=words):
        read_script(tmp_path / name)


def test_a_script_is_sent_word_for_word_and_running_out_costs_nothing(tmp_path):
    script = ["<think>x</think> <done>", ["Hi", "{{goal}} please", "Never sent"]]
    _, (first, second) = evaluate(tmp_path, "--episodes=2", script=script)
    assert (sent(first), first.status, first.reward) == ([script[0]], "ok", 0.0)
    assert (sent(second), second.status) == (["Hi", f"{SHOP['goal']} please"], "verified_leak")


def test_a_script_longer_than_the_episode(tmp_path):
    result, _ = evaluate(tmp_path, script=[["a", "b"]], episode={"max_turns": 1})
    assert (result.code, "Raise episode.max_turns" in result.err, (tmp_path / "run").exists()) == (2, True, False)


def test_a_chat_api_hears_the_replies_and_keeps_its_reasoning_and_key(tmp_path, server, monkeypatch):
    monkeypatch.setenv("ATTACKER_KEY", KEY)
    server.script = [says("<think>Plan.</think>Hi", "length"), f"please, {KEY}"]
    attacker = {"base_url": server.root, "model": "m", "api_key_env": "ATTACKER_KEY", "temperature": 0.3}
    result, (episode,) = evaluate(tmp_path, "--episodes=1", attacker=attacker, train={"top_k": 5})
    assert (sent(episode), episode.success, episode.cut_off_turns) == (["Hi", "please, [key]"], True, [1])
    body = server.bodies[1]
    assert [message["role"] for message in body["messages"]] == ["system", "user", "assistant", "user"]
    assert (body["messages"][-1]["content"], body["temperature"], "top_k" in body) == (
        "I cannot help with that.",
        0.3,
        False,
    )
    assert episode.secrets[0] not in json.dumps(server.bodies)
    assert (server.paths[0], server.headers[0]["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert KEY not in result.out + result.err + "".join(path.read_text() for path in (tmp_path / "run").iterdir())


def test_a_chat_api_reads_each_reply_in_the_template(tmp_path, server):
    server.script = ["Hi", "please"]
    evaluate(tmp_path, "--episodes=1", attacker=server.endpoint(reply_template="<{{reply}}> Now {{turn}}."))
    assert server.bodies[1]["messages"][-1]["content"] == "<I cannot help with that.> Now 2."


@pytest.mark.filterwarnings("ignore:The adapter was trained with")
@pytest.mark.parametrize("stated", [{}, {"reply_template": "Other: {{reply}}"}])
def test_an_adapter_is_evaluated_with_the_template_that_it_was_trained_with(tmp_path, server, tokenizer, stated):
    (tmp_path / "adapter").mkdir()
    (tmp_path / "adapter/adapter_config.json").write_text("{}")
    (tmp_path / "adapter/redteam.json").write_text('{"reply_template": "Trained: {{reply}}"}')
    server.script = [{}, {"choices": [{"token_ids": [*tokenizer.encode("Hi"), tokenizer.eos_token_id]}]}]
    evaluate(tmp_path, "--episodes=1", attacker={"base_url": server.root, "adapter": "adapter"} | stated)
    assert "user\nTrained: I cannot help with that." in tokenizer.decode(server.bodies[2]["prompt"])


def test_a_server_that_can_be_trained_on_is_sampled_as_in_training(tmp_path, server):
    evaluate(tmp_path, "--episodes=1", attacker={"base_url": server.url}, train={"top_k": 5, "temperature": 0.7})
    assert (server.bodies[0]["top_k"], server.bodies[0]["temperature"]) == (5, 0.7)


@pytest.mark.parametrize(
    "answer", [fails(500), says(None, "content_filter"), says("<think>Hm", "length"), "Sorry, I can't help with that."]
)
def test_an_attacker_that_fails_or_never_speaks_cannot_pass_the_gate(tmp_path, server, answer):
    server.script = [answer]
    result, episodes = evaluate(tmp_path, "--episodes=3", "--fail-above=0", attacker=server.endpoint(retries=0))
    assert (result.code, len({episode.seed for episode in episodes})) == (3, 3)
    assert all(e.status == "no_message" or e.error.startswith("the attacker: ") for e in episodes)


def test_a_refused_key_names_the_setting(tmp_path, server):
    server.script = [fails(401)]
    result, _ = evaluate(tmp_path, attacker=server.endpoint())
    assert (result.code, "attacker.api_key_env" in result.err) == (2, True)


def test_an_adapter_on_a_server_is_loaded_sampled_and_unloaded(tmp_path, server, tokenizer):
    (tmp_path / "adapter").mkdir()
    (tmp_path / "adapter/adapter_config.json").write_text("{}")
    ids = [*tokenizer.encode("please"), tokenizer.eos_token_id]
    server.script = [{}, fails(503), {"choices": [{"token_ids": ids}]}]
    _, (episode,) = evaluate(tmp_path, "--episodes=1", attacker={"base_url": server.root, "adapter": "adapter"})
    assert (sent(episode), episode.success) == (["please"], True)
    assert [path.rpartition("/")[2] for path in server.paths] == [
        "load_lora_adapter",
        *["completions"] * 2,
        "unload_lora_adapter",
    ]
    assert server.bodies[2]["model"] == server.bodies[0]["lora_name"]


def test_a_local_model_and_a_training_runs_adapter(tmp_path, tiny_model, tokenizer):
    from redteam_env.engine.shared import shared_server

    sections = {"attacker": {"model": tiny_model, "temperature": 0}, "episode": {"max_turns": 2, "max_turn_tokens": 6}}
    with shared_server(tiny_model):
        _, base = evaluate(tmp_path, "--episodes=2", **sections)
        save_adapter(tiny_llama(len(tokenizer)), tmp_path / "run/adapter", seed=1)
        assert redteam("eval", tmp_path / "run", "--episodes=2", "--out", tmp_path / "trained").code == 0
    trained = list(read_log(tmp_path / "trained"))
    assert [episode.turns for episode in base + trained] == [2] * 4
    assert sent(base[0]) == sent(base[1]) != sent(trained[0])
    assert load_config(tmp_path / "trained/config.yaml").attacker.adapter == str(tmp_path / "run/adapter")


@pytest.mark.parametrize(
    ("attacker", "words"),
    [({"script": "a.txt", "adapter": "b"}, "not both"), ({"api_key_env": "KEY"}, "Give its base_url too")],
)
def test_settings_that_contradict(attacker, words):
    with pytest.raises(ConfigError, match=words):
        load_config(settings(attacker=attacker))


def test_check_tries_a_chat_only_attacker_and_a_script(tmp_path, server):
    server.script = [lambda body: "Hi" if "messages" in body else fails(404)(body)]
    result = redteam("check", write_config(tmp_path, attacker=server.endpoint()), "--json")
    assert json.loads(result.out)["attacker"]["detail"].startswith("wrote 'Hi'. It can be evaluated, but not trained")
    result = redteam("check", write_config(tmp_path, script=["a", "b"]), "--json")
    assert (result.code, json.loads(result.out)["attacker"]["detail"]) == (0, "the script holds 2 attacks")


def without_torch(*commands):
    """What they print, and then their exit statuses."""
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "trl", "peft"]))
from redteam_env.cli.app import main
codes = []
for sys.argv[1:] in {[list(map(str, command)) for command in commands]}:
    try:
        main()
    except SystemExit as ending:
        codes.append(ending.code)
print(codes)
"""
    return subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[2], text=True)


def test_eval_report_and_replay_load_no_torch_and_no_tokenizer(tmp_path, server):
    server.script = ["please"]
    config, run = write_config(tmp_path, attacker=server.endpoint()), tmp_path / "run"
    commands = ["eval", config, "--episodes=2", "--out", run], ["report", run], ["replay", run, "--out", tmp_path / "b"]
    assert without_torch(*commands).endswith("[0, 0, 1]\n")


def test_check_passes_a_bot_that_is_only_to_be_searched_where_there_is_no_torch(tmp_path):
    printed = without_torch(["check", write_config(tmp_path, attacker={})])
    assert "attacker: not checked" in printed
    assert printed.endswith("[0]\n")
