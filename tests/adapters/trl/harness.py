"""Runs the rollout loop under the installed TRL, in a thread, against a scripted sampler."""

import multiprocessing
import queue
import threading
from collections import defaultdict

from accelerate import PartialState
from aiohttp import web
from datasets import Dataset
from trl import AsyncGRPOConfig
from trl.trainer.async_grpo_trainer import RolloutSample, _reduce_metric

from redteam_env import RedTeamError, TrainingRun, load_config, read_log
from redteam_trl.loop import AttackerRolloutLoop, LoopSettings
from redteam_trl.processes import StopReason
from tests.support.commands import wait_until


def sampled(ids, body, old_spelling=False):
    """vLLM's answer on either route. Log-probs tell which version sampled: -0.1 for v1, -0.2 for v2."""
    logprob = -int(body["model"].rpartition("-v")[2]) / 10
    if "prompt" in body:
        tops = [{f"token_id:{id}": logprob, "token_id:7": -5.0} for id in ids]
        return {
            "choices": [{"token_ids": ids, "logprobs": {"token_logprobs": [logprob] * len(ids), "top_logprobs": tops}}]
        }

    def entry(id, logprob):
        return {"logprob": logprob} | ({"token": f"token_id:{id}"} if old_spelling else {"token_id": id})

    content = [entry(id, logprob) | {"top_logprobs": [entry(id, logprob), entry(7, -5.0)]} for id in ids]
    return {"choices": [{"token_ids": ids, "sampling_mask": [[7, id] for id in ids], "logprobs": {"content": content}}]}


class Pages(dict):
    """What a GET finds. TRL knows that a server has the generate route by its 405."""

    def __contains__(self, path):
        if path == "/inference/v1/generate":
            raise web.HTTPMethodNotAllowed("GET", ["POST"])
        return super().__contains__(path)


class Harness:
    def __init__(self, server, tokenizer, folder):
        PartialState(cpu=True)
        self.server, self.tokenizer, self.folder = server, tokenizer, folder
        self.version = multiprocessing.Value("i", 1)
        model_config = {"logprobs_mode": "processed_logprobs", "return_sampling_mask": True}
        server.gets = Pages()
        server.gets["/server_info"] = {"vllm_config": {"model_config": model_config}}
        server.gets["/version"] = {"version": "0.35.0"}

    def turn(self, text, **options):
        """A script entry that samples `text` and stops."""
        return lambda body: sampled([*self.tokenizer.encode(text), self.tokenizer.eos_token_id], body, **options)

    def run(
        self,
        config,
        *,
        groups=1,
        target=None,
        judge=None,
        loop_cls=AttackerRolloutLoop,
        until=None,
        prompts=None,
        reward_funcs=(),
        wrap_env=None,
        **train,
    ):
        """Until `groups` groups are scored, or the loop asks to stop. One episode at a time, unless told otherwise."""
        config, self._rows, self._metrics = load_config(config), queue.Queue(), queue.Queue()
        train = {"num_generations": 2, "max_concurrent_rollouts": 1} | train
        rows = [{"prompt": [{"role": "user", "content": s.goal, "scenario": s.id}]} for s in config.scenarios]
        rows, failed = prompts or rows, threading.Event()
        applies = ["curriculum", "save_tokens"]
        run = TrainingRun(config, self.folder, applies=applies, group_size=train["num_generations"], exclusive=True)
        run.begin(resume=True)
        run.close()
        StopReason(self.folder).reserve()
        settings = LoopSettings(run, config, target, judge, wrap_env=wrap_env)
        self.loop = loop = loop_cls(
            config=AsyncGRPOConfig(
                str(self.folder), use_cpu=True, bf16=False, vllm_server_base_url=self.server.root, **train
            ),
            model_name="base",
            lora_name="trl-policy",
            dataset=Dataset.from_list(rows),
            reward_funcs=list(reward_funcs),
            processing_class=self.tokenizer,
            eos_token_ids=[self.tokenizer.eos_token_id],
            rollout_buffer=self._rows,
            model_version_value=self.version,
            token_allowance=multiprocessing.Value("q", 2**62),
            heartbeat_value=multiprocessing.Value("d", 0.0),
            failed_event=failed,
            exception_info_queue=queue.Queue(),
            metrics_queue=self._metrics,
            max_dropped_groups=len(rows),
            settings=settings,
        )
        # As a full token allowance would, this holds back every group after the ones asked for.
        allowed = iter(range(groups))
        loop._fits_token_allowance = lambda: next(allowed, None) is not None
        thread = threading.Thread(target=loop._run)
        thread.start()
        done = until or (lambda: loop._total_groups_scored >= groups)
        wait_until(lambda: failed.is_set() or self.stop_reason or done(), seconds=60)
        assert not failed.is_set()
        loop._loop.call_soon_threadsafe(loop._stop_event.set)
        thread.join(timeout=60)
        assert not thread.is_alive()
        return self

    @property
    def stop_reason(self):
        try:
            StopReason(self.folder).raise_if_given()
        except RedTeamError as reason:
            return reason
        return None

    @property
    def rows(self):
        return [row for row in self._rows.queue if isinstance(row, RolloutSample)]

    @property
    def episodes(self):
        return list(read_log(self.folder))

    @property
    def metrics(self):
        values = defaultdict(list)
        for payload in self._metrics.queue:
            for name, value in payload.items():
                values[name].append(value)
        return {name: _reduce_metric(name, seen) for name, seen in values.items()}
