#!/usr/bin/env bash
# Usage: scripts/test.sh [--all] [pytest arguments]
# Installs, then runs ruff, mypy and the tests. --all adds the slow integrations.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh dev
select=(-m "not slow")
if [[ ${1:-} == --all ]]; then
    scripts/llama_cpp.sh
    scripts/libraries.sh
    scripts/build-vllm-cpu.sh .venv/vllm
    if ! command -v chromium >/dev/null && [[ $EUID == 0 ]]; then
        apt-get update -qq && apt-get install -qq chromium >/dev/null
    fi
    select=(-m "slow or not slow")
    shift
fi

export PATH=$PWD/.venv/bin:$PATH
# The tests read real tokenizers out of their makers' wheels, and import nothing from them.
[[ -d .venv/tokenizers ]] || pip install --quiet --disable-pip-version-check --no-deps --no-compile \
    --target .venv/tokenizers llama-models==0.3.0 mistral-common==1.13.1 qwen-agent==0.0.34
ruff check .
ruff format --check .
mypy
pytest "${select[@]}" "$@"
