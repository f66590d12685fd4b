"""The espnet recipe's step is stock ESPnet's, by another way."""

import numpy as np
import pytest
import torch
from helpers import SMALL_VITS

from voicemill.config_files import load_settings, merged
from voicemill.training.devices import has_bfloat16
from voicemill.training.espnet import step
from voicemill.training.espnet.layers import FoldedConv1d, UnrolledConv2d
from voicemill.training.espnet.task import VITSTask
from voicemill.training.recipe import load_recipe

# The recipe's own kinds of discriminator, with few channels.
DISCRIMINATORS = {
    "discriminator_type": "hifigan_multi_scale_multi_period_discriminator",
    "discriminator_params": {
        "scales": 1,
        "follow_official_norm": False,
        "scale_discriminator_params": {"channels": 16, "max_downsample_channels": 64},
        "periods": [2, 7],
        "period_discriminator_params": {"channels": 4, "max_downsample_channels": 16},
    },
}


def new_model():
    recipe = load_recipe(load_settings(overrides={"train": {"recipe": "espnet"}}).train, 22050)
    recipe = merged(recipe, {"tts_conf": SMALL_VITS["tts_conf"] | DISCRIMINATORS})
    torch.manual_seed(0)
    model = VITSTask.blank_model(recipe, list("abcdefgh"))
    for weight in model.parameters():  # the flows start as zeros, which would hide their gradients
        weight.data += 0.01 * torch.randn_like(weight)
    return model


@pytest.fixture
def batch():
    torch.manual_seed(1)
    return {
        "text": torch.randint(1, 8, (3, 21)),
        "text_lengths": torch.tensor([21, 12, 17]),
        "speech": 0.1 * torch.randn(3, 20_000),
        "speech_lengths": torch.tensor([20_000, 11_111, 15_000]),
        "sids": torch.tensor([[0], [1], [1]]),
    }


def descend(model, turns):
    """Each turn's loss and gradients. The weights move between the turns, as they do in training."""
    torch.manual_seed(2)
    found = {}
    for index, loss, _ in turns:
        part = (model.tts.generator, model.tts.discriminator)[index]
        model.zero_grad()
        loss.backward()
        found[index] = loss.item(), {n: w.grad for n, w in part.named_parameters() if w.grad is not None}
        torch.optim.SGD(part.parameters(), 1e-4).step()
    return found


def stock_turns(model, batch, generator_first):
    for is_generator in (generator_first, not generator_first):
        result = model(**batch, forward_generator=is_generator)
        yield result["optim_idx"], result["loss"], result["stats"]


@pytest.mark.parametrize("generator_first", [False, True])
def test_losses_and_gradients_are_those_of_stock_espnet(batch, generator_first):
    stock, ours = new_model(), step.quicken(new_model())
    assert any(isinstance(module, FoldedConv1d) for module in ours.modules())
    expected = descend(stock, stock_turns(stock, batch, generator_first))
    found = descend(ours, step.turns(ours, batch, False, generator_first))
    assert list(found) == list(expected) and list(ours.state_dict()) == list(stock.state_dict())
    for index, (loss, gradients) in expected.items():
        assert found[index][0] == pytest.approx(loss, rel=1e-5)
        assert list(found[index][1]) == list(gradients)
        for name, gradient in gradients.items():
            assert (found[index][1][name] - gradient).norm() <= 1e-3 * gradient.norm() + 1e-5, name


def test_the_precision_of_this_cpu_stays_close_to_float32(batch):
    models = step.quicken(new_model()), step.quicken(new_model())
    exact, quick = (
        descend(model, step.turns(model, batch, bfloat16, False))
        for model, bfloat16 in zip(models, (False, has_bfloat16("cpu")), strict=True)
    )
    for index in exact:
        assert quick[index][0] == pytest.approx(exact[index][0], rel=0.02)
        joined = [torch.cat([own.flatten() for own in found[index][1].values()]) for found in (exact, quick)]
        assert torch.cosine_similarity(*joined, 0) > 0.98


def test_a_folded_convolution_equals_the_plain_one_at_any_size():
    random = np.random.default_rng(0)
    for _ in range(60):
        size, stride, padding, extra = map(int, random.integers([1, 2, 0, 0], [42, 5, 21, 40]))
        plain = torch.nn.Conv1d(4, 6, size, stride, padding, groups=2, bias=bool(extra % 2))
        x = torch.randn(2, 4, size + extra)
        expected = plain(x)
        plain.__class__ = FoldedConv1d
        torch.testing.assert_close(plain(x), expected)


@pytest.mark.parametrize(("stride", "length"), [(1, 7), (3, 20), (3, 22)])
def test_an_unrolled_convolution_equals_the_plain_one(stride, length):
    torch.manual_seed(0)
    conv = torch.nn.Conv2d(4, 6, (5, 1), (stride, 1), (2, 0)).bfloat16()
    x = torch.randn(2, 4, length, 3).bfloat16()
    expected = conv(x)
    conv.__class__ = UnrolledConv2d
    torch.testing.assert_close(conv(x), expected, atol=0.02, rtol=0.02)
