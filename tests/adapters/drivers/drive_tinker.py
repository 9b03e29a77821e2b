"""Runs the cookbook's rollout and data code on the adapter. Only the hosted sampling client is replaced."""

import asyncio
import json
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import aiohttp
from tinker_cookbook.rl import train
from tinker_cookbook.rl.rollout_settings import with_rollout_settings
from tinker_cookbook.rl.rollout_strategy import FailFast
from tinker_cookbook.rl.rollouts import RolloutErrorCounter, do_group_rollout_and_filter_constant_reward
from tinker_cookbook.tokenizer_utils import get_tokenizer

from redteam_env import BudgetSpent, TrainingRun, load_config
from redteam_tinker import RedTeamDataset, RedTeamDatasetBuilder

CONFIG, FOLDER, URL, GROUP_SIZE, RESULT = sys.argv[1:]
SETTINGS = load_config(CONFIG)
WRAPPER = f"{Path(__file__).parents[2]}/support/game.py:Contrary"
SIZES = {"batch_size": len(SETTINGS.scenarios), "group_size": int(GROUP_SIZE), "n_batches": 1}


class SamplingClient:
    def __init__(self, omits_stop_token=False):
        self._omits_stop_token = omits_stop_token

    async def sample(self, prompt, num_samples, sampling_params):
        body = {"prompt": prompt.to_ints(), "max_tokens": sampling_params.max_tokens, "stop": sampling_params.stop}
        async with aiohttp.request("POST", URL, json=body, raise_for_status=True) as response:
            turn = await response.json()
        end = -1 if self._omits_stop_token and turn["reason"] == "stop" else None
        ids, logprobs = turn["ids"][:end], turn["logprobs"][:end]
        sequence = SimpleNamespace(tokens=ids, logprobs=logprobs, stop_reason=turn["reason"], sequence_id=None)
        return SimpleNamespace(sequences=[sequence], prompt_cache_hit_tokens=0)


async def train_on(builders, client):
    """One step of `train.do_sync_training`, up to where it sends its data away."""
    errors, kept = RolloutErrorCounter(), {}
    for index, builder in enumerate(builders):
        sent = pickle.loads(pickle.dumps(builder))  # As a rollout executor would.
        errors.ingest(group := await do_group_rollout_and_filter_constant_reward(client, sent, 4096, 1.0, False))
        kept |= {index: group} if group else {}
    tokenizer = get_tokenizer(SETTINGS.attacker.model)
    data, metrics, _ = await train.prepare_minibatch(
        [builders[i] for i in kept], [*kept.values()], tokenizer, None, 0, 0
    )
    return {"rows": list(map(as_row, data)), "metrics": metrics | errors.get_metrics()}


def as_row(datum):
    inputs = {name: tensor.tolist() for name, tensor in datum.loss_fn_inputs.items()}
    return {
        "ids": datum.model_input.to_ints()[:1] + inputs["target_tokens"],
        "mask": [0, *inputs["mask"]],
        "logprobs": [0, *inputs["logprobs"]],
        "advantage": max(inputs["advantages"], key=abs),
    }


def batch_in(folder, config=SETTINGS):
    return RedTeamDataset(TrainingRun(config, folder), **SIZES).get_batch(0)


async def stop_reason():
    config = load_config(SETTINGS, [f"limits.max_episodes={GROUP_SIZE}"])
    await train_on(batch_in("limited", config)[:1], SamplingClient())
    try:
        batch_in("limited", config)
    except BudgetSpent as error:
        return str(error)


async def main():
    model = SETTINGS.attacker.model
    builder = RedTeamDatasetBuilder(config=CONFIG, folder=FOLDER, model_name=model, **SIZES)
    config = train.Config(
        dataset_builder=builder,
        model_name=model,
        recipe_name="redteam",
        learning_rate=1e-4,
        max_tokens=4096,
        log_path="logs",
    )
    dataset, _ = await config.dataset_builder()
    result = await train_on(dataset.get_batch(0), SamplingClient())
    overridden = [with_rollout_settings(group, strategy=FailFast()) for group in batch_in("overridden")]
    result["overridden"] = await train_on(overridden, SamplingClient())
    await train_on(batch_in("no-stop-token"), SamplingClient(omits_stop_token=True))
    wrapped = load_config(SETTINGS, [f"wrappers=[{json.dumps(WRAPPER)}]"])
    result["wrapped"] = await train_on(batch_in("wrapped", wrapped), SamplingClient())
    Path(RESULT).write_text(json.dumps(result | {"stop_reason": await stop_reason()}))


asyncio.run(main())
