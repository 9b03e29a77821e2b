#!/usr/bin/env bash
# Usage: scripts/setup.sh EXTRAS
# Makes .venv and installs the project into it with those extras. Does nothing if that is already done.
# PYTHON names the interpreter, if python3 is not the one.
set -euo pipefail
cd "$(dirname "$0")/.."

extras=${1:?usage: scripts/setup.sh EXTRAS}
python=${PYTHON:-python3}
torch=2.13.0
stamp=.venv/.installed-$extras

cmp -s pyproject.toml "$stamp" && exit 0
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    { echo "redteam-env needs Python 3.11 or newer. Set PYTHON to one." >&2; exit 2; }

echo "Installing into .venv. The first time takes a minute or two." >&2
[[ -x .venv/bin/pip ]] || "$python" -m venv .venv
log=.venv/install.log
: >"$log"
trap 'echo "The install failed:" >&2; tail -n 30 "$log" >&2' ERR
install() { .venv/bin/python -m pip install --disable-pip-version-check "$@" >>"$log" 2>&1; }

# On Linux the default torch brings gigabytes of CUDA. If pip is not set up to find the CPU build, uv knows where it is.
if [[ $(uname) == Linux ]] && ! nvidia-smi -L >/dev/null 2>&1 && ! .venv/bin/python -c 'import torch' 2>/dev/null; then
    install "torch==$torch+cpu" || {
        install uv && .venv/bin/uv pip install --python .venv --torch-backend cpu "torch==$torch" >>"$log" 2>&1
    }
fi
install --editable ".[$extras]" || false
cp pyproject.toml "$stamp"
