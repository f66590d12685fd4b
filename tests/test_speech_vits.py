"""The espnet recipe's stages, on narrow models whose weights are all random, so that each one counts."""

import numpy as np
import onnxruntime
import pytest
import torch
from espnet2.gan_tts.vits.duration_predictor import StochasticDurationPredictor
from espnet2.gan_tts.vits.generator import VITSGenerator
from helpers import SMALL_VITS

from voicemill.export import quick_layers
from voicemill.export.espnet_model import of_generator
from voicemill.export.onnx_model import export_onnx, export_stages
from voicemill.speech.sentence import Scales, Sentence
from voicemill.speech.stages import Stages
from voicemill.text.phonemes import phonemize, token_ids, token_list

SIZES = SMALL_VITS["tts_conf"]["generator_params"] | {
    "decoder_resblock_kernel_sizes": [3, 11],
    "decoder_resblock_dilations": [[1], [1, 3, 5]],
    "flow_layers": 2,
    "stochastic_duration_predictor_flows": 3,
}


@torch.no_grad()
def shaken(model, spread):
    torch.manual_seed(0)
    for weights in model.parameters():
        weights += spread * torch.randn_like(weights)
    return model.eval()


@pytest.mark.parametrize("changes", [{}, {"use_only_mean_in_flow": False, "flow_base_dilation": 2}])
def test_the_pieces_join_into_what_piper_would_play(tmp_path, changes):
    torch.manual_seed(0)
    generator = shaken(VITSGenerator(len(token_list()), spks=2, **SIZES | changes), 0.1)
    trained = of_generator(generator, 22050, token_list())
    export_onnx(trained.model, tmp_path / "voice.onnx")
    export_stages(trained, tmp_path / "stages.zip")
    piper, stages = onnxruntime.InferenceSession(tmp_path / "voice.onnx"), Stages(tmp_path / "stages.zip", 1)
    for text, speaker, length in (("A", 0, 1), ("This is a good deal longer than the traced one.", 1, 1.7)):
        tokens, random = token_ids(phonemize(text)), np.random.default_rng(0)
        feed = {"input": [tokens], "input_lengths": [len(tokens)], "scales": [0, length, 0], "sid": [speaker]}
        expected = piper.run(None, feed)[0].ravel()
        sentence, pieces = Sentence(stages, tokens, speaker, Scales(0, length, 0), random), []
        while sentence.left:
            pieces.append(sentence.take(random.integers(1, 20)))
        np.testing.assert_allclose(np.concatenate(pieces), expected, atol=1e-4 * expected.std())


@pytest.mark.parametrize("scale", [0.3, 1, 4])  # the last reaches the splines' tails
def test_durations_with_noise_are_espnets(scale):
    predictor = shaken(StochasticDurationPredictor(16, global_channels=4), 0.2)
    x, speaker = torch.randn(1, 16, 50), torch.randn(1, 4)
    with torch.no_grad():
        torch.manual_seed(1)
        expected = predictor(x, torch.ones(1, 1, 50), g=speaker[..., None], inverse=True, noise_scale=scale)
        torch.manual_seed(1)
        found = quick_layers.durations(predictor, x[0].T, scale * torch.randn(2, 50).T, speaker)
    np.testing.assert_allclose(found.log(), expected[0, 0], atol=1e-3)
