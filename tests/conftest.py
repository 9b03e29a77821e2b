import os

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
os.environ["TIKTOKEN_CACHE_DIR"] = ""  # It would keep a copy of each vocabulary that it reads.

import pytest

from tests.support.models import SMOL, tiny_llama
from tests.support.server import ScriptedServer


@pytest.fixture(scope="session")
def tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(SMOL)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tokenizer):
    """The folder of a two-layer model with random weights and SmolLM2's tokenizer."""
    folder = tmp_path_factory.mktemp("tiny-model")
    tiny_llama(len(tokenizer)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("redteam_env.clients.transport._FIRST_DELAY_S", 0.001)
