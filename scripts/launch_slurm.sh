#!/usr/bin/env bash
#SBATCH --job-name=redteam
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=08:00:00
#
# Usage: sbatch scripts/launch_slurm.sh MODEL CONFIG RUN [options of `redteam train`]
# vLLM serves MODEL on the last node, and every GPU of the others trains it. Submit it again to resume RUN.
# Submit from an environment that has redteam-env[vllm]. That environment, CONFIG and RUN must be on a file system
# that all nodes share. The server has no login: use it only on a network that you trust.
set -euo pipefail

usage='usage: sbatch scripts/launch_slurm.sh MODEL CONFIG RUN [options of redteam train]'
model=${1:?$usage} config=${2:?$usage} run=${3:?$usage}
shift 3
gpus=${GPUS_PER_NODE:-8} port=${VLLM_HTTP_PORT:-8000}

mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
((${#nodes[@]} > 1)) || { echo "This needs two nodes or more. For one, use scripts/launch_node.sh." >&2; exit 2; }
sampler=${nodes[-1]} trainers=("${nodes[@]:0:${#nodes[@]}-1}")

# These flags suit TRL's defaults and a LoRA rank of up to 64. `redteam train` names any more that CONFIG needs:
# put them in VLLM_FLAGS. The number of GPUs must divide the model's attention heads.
read -ra more_flags <<<"${VLLM_FLAGS:-}"
VLLM_SERVER_DEV_MODE=1 VLLM_ALLOW_RUNTIME_LORA_UPDATING=1 VLLM_NO_USAGE_STATS=1 \
    srun --nodes=1 --ntasks=1 --nodelist="$sampler" --output="vllm-$SLURM_JOB_ID.log" \
    vllm serve "$model" --host 0.0.0.0 --port "$port" --tensor-parallel-size "$gpus" --max-model-len 4096 \
    --enable-lora --max-lora-rank 64 --max-loras 6 --logprobs-mode processed_logprobs "${more_flags[@]}" &
vllm=$!
trap 'kill "$vllm" 2>/dev/null || true' EXIT

export no_proxy=${no_proxy:+$no_proxy,}$sampler
until curl --silent --fail --max-time 5 "http://$sampler:$port/health"; do
    kill -0 "$vllm" 2>/dev/null || { echo "vLLM did not start. See vllm-$SLURM_JOB_ID.log." >&2; exit 3; }
    sleep 2
done

[[ -s $run/rollouts.jsonl ]] && what=(--resume "$run") || what=("$config" --out "$run")
# Each node reads its own rank from SLURM_PROCID, so the inner command is in single quotes.
srun --nodes=${#trainers[@]} --ntasks=${#trainers[@]} --nodelist="$(IFS=,; echo "${trainers[*]}")" \
    bash -c 'exec accelerate launch --machine_rank "$SLURM_PROCID" "$@"' - \
    --multi_gpu --num_machines ${#trainers[@]} --num_processes $((${#trainers[@]} * gpus)) \
    --main_process_ip "${trainers[0]}" --main_process_port "${PORT:-29500}" --mixed_precision no --dynamo_backend no \
    --no_python redteam train "${what[@]}" \
    --set "attacker.model=$model" --set "attacker.base_url=http://$sampler:$port" "$@"
