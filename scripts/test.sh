#!/usr/bin/env bash
# Usage: scripts/test.sh [--all] [pytest arguments]
# Installs, then runs ruff, mypy and the tests. --all adds the slow integrations.
set -euo pipefail
cd "$(dirname "$0")/.."

select=(-m "not slow")
if [[ ${1:-} == --all ]]; then
    select=(-m "slow or not slow")
    shift
fi

scripts/setup.sh dev
export PATH=$PWD/.venv/bin:$PATH
ruff check .
ruff format --check .
mypy
pytest "${select[@]}" "$@"
