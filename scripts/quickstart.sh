#!/usr/bin/env bash
# Installs, then trains an attacker on the two-step bot. Arguments go to `redteam train`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/setup.sh" train
exec "$root/.venv/bin/redteam" train builtin:two-step "$@"
