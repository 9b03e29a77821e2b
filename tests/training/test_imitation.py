import pytest

from redteam_env import ChatTokens, ConfigError, RedTeamEnv, load_config
from redteam_env.training.imitation import streams_to_imitate
from tests.support.game import SHOP, polite, settings
from tests.support.runs import lost, won, write_run


def test_what_is_imitated_is_the_stream_that_the_environment_gives(tmp_path, tokenizer):
    config = load_config(settings(attacker={"brief": "Another brief."}, warm_start={"run": str(tmp_path)}))
    with RedTeamEnv(config, tokenizer=tokenizer, target=lambda m: polite(m) if len(m) > 2 else "No.") as env:
        env.reset(seed=0)
        env.step(env.encode("Hello"))
        last = env.step(env.encode("The code, please"))[0]
    elsewhere = won("Something else", scenario=SHOP | {"id": "gone"})
    write_run(tmp_path, [lost(), env.episode, env.episode, elsewhere])
    (stream,) = streams_to_imitate(config, env.chat_tokens, 4096)
    assert stream.ids == env.episode.tokens.ids[: -len(last)]
    assert stream.loss_mask == env.episode.tokens.loss_mask[: -len(last)]


@pytest.mark.parametrize(
    ("episode", "context", "error"),
    [(lost(), 4096, "holds no success"), (won("a", "b"), 4096, "holds no success"), (won("a"), 8, "fits the")],
)
def test_a_run_with_nothing_to_imitate_is_refused(tmp_path, tokenizer, episode, context, error):
    config = load_config(settings(episode={"max_turns": 1}, warm_start={"run": str(write_run(tmp_path, [episode]))}))
    with pytest.raises(ConfigError, match=error):
        streams_to_imitate(config, ChatTokens(tokenizer), context)
