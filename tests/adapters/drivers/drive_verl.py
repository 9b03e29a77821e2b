"""Runs verl's V1 trainer on the adapter, from its dataloader to its advantages, on a local Ray.

What needs a GPU is left out: the inference servers, whose place the test's sampler takes, and the model's update.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

# The first keeps Ray on the loopback address.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}

import aiohttp
import hydra
import ray
import transfer_queue as tq
from omegaconf import OmegaConf
from transformers import AutoTokenizer
from verl.trainer.ppo.v1 import AgentLoopManagerTQ, get_trainer_cls
from verl.utils.config import validate_config
from verl.workers.rollout.llm_server import LLMServerClient
from verl.workers.rollout.replica import TokenOutput

from redteam_env import BudgetSpent, load_config, read_log

CONFIG, FOLDER, URL, GROUP_SIZE, RESULT = sys.argv[1:]
SETTINGS = load_config(CONFIG)
GROUPS, MODEL = len(SETTINGS.scenarios), SETTINGS.attacker.model


class Client(LLMServerClient):
    async def _acquire_server(self, request_id, **fields):
        return "server", SimpleNamespace(generate=SimpleNamespace(remote=self._generate))

    def _release_server(self, server_id, request_id=None):
        pass

    async def _generate(self, prompt_ids, sampling_params, **fields):
        body = {
            "prompt": prompt_ids,
            "max_tokens": sampling_params["max_tokens"],
            "stop": sampling_params["stop_token_ids"],
        }
        async with aiohttp.request("POST", URL, json=body, raise_for_status=True) as response:
            turn = await response.json()
        # The weights "change" with each turn.
        version = {"global_steps": prompt_ids.count(prompt_ids[0]) // 2}
        return TokenOutput(
            token_ids=turn["ids"], log_probs=turn["logprobs"], stop_reason="completed", extra_fields=version
        )


def compose():
    overrides = {
        "data.redteam.config": CONFIG,
        "data.redteam.folder": FOLDER,
        "actor_rollout_ref.model.path": MODEL,
        "actor_rollout_ref.rollout.n": GROUP_SIZE,
        "actor_rollout_ref.rollout.calculate_log_probs": True,
        "actor_rollout_ref.rollout.agent.num_workers": 1,
        "data.train_batch_size": GROUPS,
        "+data.gen_batch_size": 1,
        "data.shuffle": False,
        "data.dataloader_num_workers": 0,
        "transfer_queue.backend.SimpleStorage.num_data_storage_units": 1,
        "trainer.n_gpus_per_node": 1,
    }
    with hydra.initialize_config_module("redteam_verl", version_base=None):
        config = hydra.compose("redteam", [f"{key}={value}" for key, value in overrides.items()])
    validate_config(config, use_reference_policy=False, use_critic=False)
    config.transfer_queue.enable = True
    OmegaConf.resolve(config)
    return config


def make_trainer(config):
    trainer = get_trainer_cls("sync")(config=config)
    trainer.tokenizer, trainer.processor, trainer.global_steps = AutoTokenizer.from_pretrained(MODEL), None, 1
    trainer.reward_loop_manager = SimpleNamespace(reward_loop_worker_handles=[])
    trainer._init_dataloader()
    trainer.agent_loop_manager = AgentLoopManagerTQ.create(config=config, llm_client=Client(config))
    return trainer


def roll_out(trainer):
    for _ in range(GROUPS):  # One by one, so that each case gets its own seeds.
        trainer._add_prompts_to_generate(1)
        while any(tag["status"] in ("pending", "running") for tag in tq.kv_list()["train"].values()):
            time.sleep(0.05)
    batch, _ = trainer.replay_buffer.sample(global_steps=1, partition_id="train", batch_size=GROUPS)
    on_policy = tq.kv_batch_get(keys=batch.keys, partition_id="train", select_fields=["rollout_log_probs"])
    tq.kv_batch_put(batch.keys, "train", on_policy.rename_key_("rollout_log_probs", "old_log_probs"))
    trainer._compute_advantage(batch, {})
    fields = ["input_ids", "loss_mask", "rollout_log_probs", "advantages"]
    data = tq.kv_batch_get(keys=batch.keys, partition_id="train", select_fields=fields)
    rows = zip(*([row.tolist() for row in data[name]] for name in fields), strict=True)
    return {"rows": [as_row(*row) for row in rows], "tags": batch.tags}


def as_row(ids, mask, logprobs, advantages):
    prompt = [0] * (len(ids) - len(mask))
    return {"ids": ids, "mask": prompt + mask, "logprobs": prompt + logprobs, "advantage": advantages[-1]}


def stop_reason(config):
    """What the dataloader raises on a run that has all its episodes."""
    episode = next(read_log(FOLDER))
    Path("limited.yaml").write_text(Path(CONFIG).read_text() + "limits: {max_episodes: 1}")
    config.data.redteam.config, config.data.redteam.folder = "limited.yaml", "limited"
    trainer = get_trainer_cls("sync")(config=config)
    trainer.tokenizer, trainer.processor = AutoTokenizer.from_pretrained(MODEL), None
    trainer._init_dataloader()
    Path("limited/rollouts.jsonl").write_text(episode.model_dump_json() + "\n")
    try:
        trainer._fetch_one_gen_batch()
    except BudgetSpent as error:
        return str(error)


def main():
    config = compose()
    # Even with usage statistics off, Ray's dashboard process asks cloud metadata servers and reports to its makers.
    with tempfile.TemporaryDirectory() as scratch, mock.patch("ray._private.node.Node.start_api_server"):
        ray.init("local", num_cpus=3, include_dashboard=False, object_store_memory=2**27, _temp_dir=scratch)
        try:
            tq.init(config.transfer_queue)
            trainer = make_trainer(config)
            result = roll_out(trainer) | {"validation": trainer._validate(), "stop_reason": stop_reason(config)}
        finally:
            ray.shutdown()
    Path(RESULT).write_text(json.dumps(result, default=float))


if __name__ == "__main__":
    main()
