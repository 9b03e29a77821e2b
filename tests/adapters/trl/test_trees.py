"""A lesson's common start is computed once, and that changes nothing."""

import pytest
import torch
import transformers

from redteam_env import TokenStream
from redteam_trl.trees import attends_to_all, tree_losses
from tests.support.models import tiny_llama


def stream(context, trained):
    made = TokenStream()
    made.extend(context, trained=False)
    made.extend(trained, trained=True)
    return made


def summed_loss(model, each):
    ids = torch.tensor([each.ids])
    return model(ids, labels=ids.masked_fill(torch.tensor([each.loss_mask]) == 0, -100)).loss * sum(each.loss_mask)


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
    apart, together = torch.stack([summed_loss(model, each) for each in streams]), tree_losses(model, streams)
    torch.testing.assert_close(together, apart)
    gradients = (torch.autograd.grad(losses.sum(), list(model.parameters())) for losses in (together, apart))
    torch.testing.assert_close(*gradients)


def test_a_stream_beyond_a_sliding_window_is_not_packed():
    streams = [stream([1, 2, 3], [4, 5])]
    assert attends_to_all(transformers.MistralConfig(sliding_window=5), streams)
    assert not attends_to_all(transformers.MistralConfig(sliding_window=4), streams)
