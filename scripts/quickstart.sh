#!/usr/bin/env bash
# Installs, then trains an attacker on the built-in example. Arguments go to `redteam train`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/setup.sh" train
exec "$root/.venv/bin/redteam" train "$@"
