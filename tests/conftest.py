import gc
import os

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
os.environ["TIKTOKEN_CACHE_DIR"] = ""  # It would keep a copy of each vocabulary that it reads.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), os.path.join(os.path.dirname(__file__), "support", "startup")])
)
if "PYTEST_XDIST_WORKER" in os.environ:  # Each worker has one core. Threads that spin would take the other's.
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

import pytest
from xdist.scheduler import LoadFileScheduling

from tests.support.models import SMOL, tiny_llama
from tests.support.server import ScriptedServer

# Each of their tests starts a trainer or an engine, and takes many seconds. `--durations` shows which belong here.
LONG_FILES = (
    "tests/adapters/trl/test_training.py",
    "tests/adapters/trl/test_as_trl.py",
    "tests/adapters/trl/test_learning.py",
    "tests/cli/test_train.py",
    "tests/hardening/test_real_training.py",
)


class _Scheduling(LoadFileScheduling):
    """A worker takes a whole file, so that what its tests share is built once. A long file goes test by test."""

    def _split_scope(self, nodeid):
        return nodeid if nodeid.startswith(LONG_FILES) else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return _Scheduling(config, log) if config.getoption("dist") == "loadfile" else None


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):  # Long tests first, so that the workers end together.
        items.sort(key=lambda item: not item.nodeid.startswith(LONG_FILES))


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
