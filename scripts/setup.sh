#!/usr/bin/env bash
# Usage: scripts/setup.sh EXTRAS
# Makes .venv and installs the project into it with those extras. Does nothing if that is already done.
# PYTHON names the interpreter, if python3 is not the one.
# `dev` takes the versions in requirements-dev.lock, unless PIP_CONSTRAINT names others.
set -euo pipefail
cd "$(dirname "$0")/.."

extras=${1:?usage: scripts/setup.sh EXTRAS}
python=${PYTHON:-python3}
torch=2.13.0
stamp=.venv/.installed-$extras
lock=
[[ $extras != dev || -n ${PIP_CONSTRAINT:-} ]] || lock=requirements-dev.lock

cat pyproject.toml $lock | cmp -s - "$stamp" && exit 0
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    { echo "redteam-env needs Python 3.11 or newer. Set PYTHON to one." >&2; exit 2; }

echo "Installing into .venv. The first time takes a minute or two." >&2
[[ -x .venv/bin/pip ]] || "$python" -m venv .venv
log=.venv/install.log
: >"$log"
trap 'echo "The install failed:" >&2; tail -n 30 "$log" >&2' ERR
options=(--disable-pip-version-check)
[[ -z $lock ]] || options+=(--constraint "$lock" --no-compile)
install() { .venv/bin/python -m pip install "${options[@]}" "$@" >>"$log" 2>&1; }
install_with_uv() { install uv && .venv/bin/uv pip install --python .venv "$@" >>"$log" 2>&1; }

# On Linux the default torch brings gigabytes of CUDA. If pip is not set up to find the CPU build, uv knows where it is.
if [[ $(uname) == Linux ]] && ! nvidia-smi -L >/dev/null 2>&1 && ! .venv/bin/python -c 'import torch' 2>/dev/null; then
    install "torch==$torch+cpu" || install_with_uv --torch-backend cpu "torch==$torch"
fi
if [[ -n $lock ]]; then
    # uv is much the quicker, but reads none of pip's settings, which some networks need.
    install_with_uv --constraint "$lock" --editable ".[dev]" || install --editable ".[dev]" || false
    # Compiles what is slow to import. All the rest would take minutes, and most of it is never used.
    PYTHONDONTWRITEBYTECODE='' .venv/bin/python -c 'import peft, pytest; from trl import AsyncGRPOTrainer' >>"$log" 2>&1
else
    install --editable ".[$extras]" || false
fi
cat pyproject.toml $lock >"$stamp"
