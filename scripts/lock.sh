#!/usr/bin/env bash
# Usage: scripts/lock.sh [--upgrade | --upgrade-package NAME]
# Brings requirements-dev.lock in line with pyproject.toml. Without an option, it keeps every pin that still fits.
set -euo pipefail
cd "$(dirname "$0")/.."

# torch stays at the version whose CPU build setup.sh installs.
sed -n 's/^torch=/torch==/p' scripts/setup.sh |
    .venv/bin/uv pip compile pyproject.toml --extra dev --constraints - --universal --python-version 3.11 \
        --quiet --no-annotate --custom-compile-command scripts/lock.sh --output-file requirements-dev.lock "$@"
