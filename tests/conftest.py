import gc
import os

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
os.environ["TIKTOKEN_CACHE_DIR"] = ""  # It would keep a copy of each vocabulary that it reads.
if "PYTEST_XDIST_WORKER" in os.environ:  # Each worker has one core. Threads that spin would take the other's.
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

import pytest

from tests.support.models import SMOL, tiny_llama
from tests.support.server import ScriptedServer

# These start first, so that no worker is left with a long file at the end. `--durations` shows which belong here.
LONGEST_FILES = (
    "tests/cli/test_train.py",
    "tests/trl_adapter/test_training.py",
    "tests/trl_adapter/test_learning.py",
    "tests/tokens/test_conformance.py",
)


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        places = {file: place for place, file in enumerate(LONGEST_FILES)}
        items.sort(key=lambda item: places.get(item.nodeid.partition("::")[0], len(places)))


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks all that torch and transformers made on import.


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
