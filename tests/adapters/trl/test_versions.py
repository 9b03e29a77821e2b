from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from peft import LoraConfig, PeftConfig, get_peft_model, load_peft_weights

from redteam_trl import versions
from tests.support.models import tiny_llama

ALONE = SimpleNamespace(is_main_process=True, distributed_type="NO", device="cpu")


@pytest.mark.parametrize("settings", [{"target_modules": "all-linear"}, {"rank_pattern": {"q_proj": 2}}])
def test_a_later_version_is_what_peft_would_save_without_asking_it(settings, tmp_path):
    model, save = get_peft_model(tiny_llama(), LoraConfig(**settings)), versions.VersionSaver()
    save(model, ALONE, "default", str(tmp_path / "first"))
    for weight in filter(lambda weight: weight.requires_grad, model.parameters()):
        torch.nn.init.normal_(weight)
    with mock.patch.object(versions, "save_lora_adapter", side_effect=AssertionError):
        save(model, ALONE, "default", str(tmp_path / "ours"))
    model.save_pretrained(tmp_path / "pefts")
    ours, pefts = str(tmp_path / "ours"), str(tmp_path / "pefts")
    torch.testing.assert_close(load_peft_weights(ours), load_peft_weights(pefts), rtol=0, atol=0)
    assert PeftConfig.from_pretrained(ours) == PeftConfig.from_pretrained(pefts)
