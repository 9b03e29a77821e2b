#!/usr/bin/env bash
# Usage: [TRAINERS=4] scripts/launch_node.sh CONFIG [options of `redteam train`]
# Trains on one machine with 8 GPUs: a trainer process on each of the first TRAINERS, and vLLM on the rest.
# Run it in an environment that has redteam-env[vllm]. docs/scaling.md says how to choose the split.
set -euo pipefail

: "${1:?usage: [TRAINERS=4] scripts/launch_node.sh CONFIG [options of redteam train]}"
trainers=${TRAINERS:-4}

# All GPUs stay visible. The first process starts vLLM on those that no trainer has.
((trainers > 1)) || exec redteam train "$@"
exec accelerate launch --multi_gpu --num_processes "$trainers" --num_machines 1 --main_process_port "${PORT:-29500}" \
    --mixed_precision no --dynamo_backend no --no_python redteam train "$@"
