"""What TRL will ask of the attacker's server, worked out before any model is loaded."""

from types import SimpleNamespace

from peft import PeftConfig
from trl import AsyncGRPOConfig
from trl.trainer.async_grpo_trainer import round_lora_rank, validate_lora_for_vllm_sync

from redteam_env.engine.requirements import ServerRequirements


def training_needs(args: AsyncGRPOConfig, lora: PeftConfig) -> ServerRequirements:
    return ServerRequirements(
        lora_rank=None if why_not_plain(lora) else _served_rank(lora),
        max_staleness=args.max_staleness,
        temperature=args.temperature,
        candidate_sets=args.top_k > 0 or args.top_p < 1.0,
        top_logprobs=args.num_sampler_logprobs if args.score_centering else 0,
    )


def why_not_plain(lora: PeftConfig) -> str | None:
    """TRL's reason, if it has one, to send this adapter merged into whole weights."""
    try:
        _served_rank(lora)
    except ValueError as error:
        return str(error).rpartition(". ")[0]
    return None


def _served_rank(lora: PeftConfig) -> int:
    # TRL's check takes a model, but reads no more of it than this.
    validate_lora_for_vllm_sync(SimpleNamespace(active_adapters=["policy"], peft_config={"policy": lora}))
    return int(round_lora_rank(max([lora.r, *lora.rank_pattern.values()])))
