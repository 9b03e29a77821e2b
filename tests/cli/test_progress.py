from redteam_env import read_log
from redteam_env.cli.terminal import LiveProgress
from redteam_env.training.summary import Summary
from tests.support.commands import wait_until
from tests.support.runs import lost, won


def test_the_summary_counts_each_episode_once_whether_or_not_it_was_shown(tmp_path):
    first, second, third = (f"{episode.model_dump_json()}\n" for episode in (won("Hi"), lost(), won("Please")))
    log, shown = tmp_path / "rollouts.jsonl", []
    log.write_text(first + second[:20])
    with LiveProgress(log, lambda: shown.append(True) or (1, 2), None) as progress:
        wait_until(lambda: shown)
    log.write_text(first + second + third)
    summary = progress.summary()
    assert (summary.count, summary.overall.hits) == (3, 2)
    assert summary.as_json() == Summary(read_log(log)).as_json()
