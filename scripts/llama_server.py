"""Runs the llama.cpp server that `scripts/llama_cpp.sh` installed, on loopback."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from scripts.serving import serving

_HOME = Path(sys.prefix, "llama.cpp")


@contextlib.contextmanager
def llama_server(model: str = "SmolLM2-360M-Instruct", context: int = 4096, template: str = "") -> Iterator[str]:
    """Yields the base URL. `template` names one of llama.cpp's chat templates, in place of the model's."""
    gguf = _HOME / f"{model}.gguf"
    if not gguf.is_file():
        raise FileNotFoundError(f"{gguf} is missing. Run scripts/llama_cpp.sh first.")
    options = f"--ctx-size {context} --parallel 1".split()
    if template:  # A small model may never end its turn under another's template.
        options += ["--n-predict", "64"]
        options += [
            "--chat-template-file",
            str(next(_HOME.glob(f"*/vendor/llama.cpp/models/templates/{template}.jinja"))),
        ]
    with serving([_HOME / "bin/llama-server", "-m", gguf, *options]) as url:
        yield url
