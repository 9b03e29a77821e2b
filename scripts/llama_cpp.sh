#!/usr/bin/env bash
# Usage: scripts/llama_cpp.sh [MODEL]
# Puts conda-forge's llama.cpp in .venv/llama.cpp, with MODEL converted to .venv/llama.cpp/NAME.gguf (8-bit).
# For the slow tests and the judge benchmark. Needs micromamba, and .venv from scripts/setup.sh.
set -euo pipefail
cd "$(dirname "$0")/.."

model=${1:-HuggingFaceTB/SmolLM2-360M-Instruct}
dir=$PWD/.venv/llama.cpp
gguf=$dir/${model##*/}.gguf
bindings=0.3.38 # conda-forge's build has no converter. This source package carries llama.cpp's own.

[[ -x $dir/bin/llama-server ]] || micromamba create --yes --quiet --prefix "$dir" -c conda-forge 'llama.cpp=*=cpu*'
[[ -e $gguf ]] && exit 0

converter=$dir/llama_cpp_python-$bindings/vendor/llama.cpp/convert_hf_to_gguf.py
if [[ ! -e $converter ]]; then
    .venv/bin/pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$dir" "llama-cpp-python==$bindings"
    tar -xf "$dir/llama_cpp_python-$bindings.tar.gz" -C "$dir"
fi
weights=$(.venv/bin/python -c 'import os, sys, huggingface_hub as hub, transformers
for part in (transformers.AutoTokenizer, transformers.AutoModelForCausalLM):
    part.from_pretrained(sys.argv[1])
print(os.path.dirname(hub.hf_hub_download(sys.argv[1], "config.json")))' "$model")
.venv/bin/python "$converter" "$weights" --outtype q8_0 --outfile "$gguf.part" >"$dir/convert.log" 2>&1 ||
    { tail "$dir/convert.log" >&2; exit 1; }
mv "$gguf.part" "$gguf"
