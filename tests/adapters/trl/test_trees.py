"""A lesson's common start is computed once, and that changes nothing."""

import pytest
import torch
import transformers

from redteam_env import TokenStream
from redteam_trl.imitation import _summed_loss
from redteam_trl.trees import attends_to_all, tree_loss
from tests.support.models import tiny_llama


def stream(context, trained):
    made = TokenStream()
    made.extend(context, trained=False)
    made.extend(trained, trained=True)
    return made


@pytest.mark.parametrize(
    "streams",
    [
        [stream([1, 2, 3, 4, 5], [6, 7]), stream([1, 2, 3, 9], [8]), stream([1, 2, 3, 4, 5, 6], [7, 7, 7])],
        [stream([1, 2, 3], [4, 5]), stream([1, 2, 3], [4, 6])],
        [stream([1, 2, 3], [4, 5])],
        [stream([1], [2]), stream([3, 4], [5])],
    ],
)
def test_the_loss_and_its_gradient_are_those_of_the_streams_apart(streams):
    torch.manual_seed(0)
    model = tiny_llama(16)
    apart = sum(_summed_loss(model, [each]) * sum(each.loss_mask) for each in streams)
    together = tree_loss(model, streams)
    torch.testing.assert_close(together, apart)
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in (together, apart)))


def test_a_stream_beyond_a_sliding_window_is_not_packed():
    streams = [stream([1, 2, 3], [4, 5])]
    assert attends_to_all(transformers.MistralConfig(sliding_window=5), streams)
    assert not attends_to_all(transformers.MistralConfig(sliding_window=4), streams)
