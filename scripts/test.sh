#!/usr/bin/env bash
# Usage: scripts/test.sh [--all] [--coverage] [pytest arguments]
# Installs, then runs the tests in two processes, with ruff and mypy beside them. Fails if any of them does.
# --all adds the slow integrations, and runs in one process, since their servers need every core.
# --coverage adds a table of the lines that the tests reach.
set -euo pipefail
cd "$(dirname "$0")/.."

all=false
options=(-m "not slow" -n 2)
while (($#)); do
    case $1 in
    --all) all=true options+=(-m "slow or not slow" -n 0) ;;
    --coverage) options+=(--cov --cov-report=term) ;;
    *) break ;;
    esac
    shift
done

scripts/setup.sh dev
if $all; then
    scripts/llama_cpp.sh
    scripts/libraries.sh
    scripts/build-vllm-cpu.sh .venv/vllm
    if ! command -v chromium >/dev/null && [[ $EUID == 0 ]]; then
        apt-get update -qq && apt-get install -qq chromium >/dev/null
    fi
fi

export PATH=$PWD/.venv/bin:$PATH
unset PYTHONDONTWRITEBYTECODE # Many tests start a process, and each would compile the project anew.
# The tests read real tokenizers out of their makers' wheels, and import nothing from them.
[[ -d .venv/tokenizers ]] || pip install --quiet --disable-pip-version-check --no-deps --no-compile \
    --target .venv/tokenizers llama-models==0.3.0 mistral-common==1.13.1 qwen-agent==0.0.34

lint() {
    local status=0
    ruff check . || status=1
    ruff format --check . || status=1
    mypy || status=1
    return $status
}

lint_log=$(mktemp)
trap 'rm -f "$lint_log"' EXIT
lint >"$lint_log" 2>&1 &
lint_job=$!

status=0
pytest "${options[@]}" "$@" || status=$?
if ! wait "$lint_job"; then
    cat "$lint_log"
    echo "ruff or mypy failed." >&2
    ((status)) || status=1
fi
exit "$status"
