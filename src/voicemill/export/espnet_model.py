"""A run of the espnet recipe, whole and in stages."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from espnet2.tasks.gan_tts import GANTTSTask
from torch import Tensor

from voicemill.export import quick_layers
from voicemill.export.onnx_model import SPEAKER, TOKENS, Stage, Trained
from voicemill.speech.folder import Layout
from voicemill.text.phonemes import ESPEAK_VOICE
from voicemill.training.records import CONFIG, MODEL

SCALES = {"noise_scale": 0.667, "length_scale": 1.0, "noise_w": 0.8}


class _PiperInterface(torch.nn.Module):
    def __init__(self, generator: torch.nn.Module) -> None:
        super().__init__()
        self.generator = generator

    def forward(self, tokens: Tensor, lengths: Tensor, scales: Tensor, speaker: Tensor) -> Tensor:
        """(1, T_text), (1,), (3,), (1,) -> (1, 1, T_wav). The scales are noise, length and duration noise."""
        wav, _, _ = self.generator.inference(  # type: ignore[operator]
            tokens, lengths, sids=speaker, noise_scale=scales[0], alpha=scales[1], noise_scale_dur=scales[2]
        )
        return wav.unsqueeze(1)


def load_trained(run: Path) -> Trained:
    model, args = GANTTSTask.build_model_from_file(run / CONFIG, run / MODEL, "cpu")
    return of_generator(model.tts.generator, model.tts.fs, args.token_list)


def of_generator(generator: Any, rate: int, tokens: Sequence[str]) -> Trained:
    # Worked out once, the weights are constants in every graph.
    for module in generator.modules():
        if hasattr(module, "weight_g"):
            torch.nn.utils.remove_weight_norm(module)
    reach = _decoder_reach(generator.decoder)
    return Trained(
        model=_PiperInterface(generator),
        stages=_stages(generator),
        layout=Layout(
            hop=generator.upsample_factor,
            # This decoder is slow, and a piece must last until the next one and its context are decoded.
            first_piece=2 * reach + 8,
            growth=1,
            flow_reach=quick_layers.flow_reach(generator.flow),
            wave_reach=(reach, reach),
        ),
        sample_rate=rate,
        espeak_voice=ESPEAK_VOICE,
        id_map={token: [number] for number, token in enumerate(tokens)},
        speaker_rows=generator.spks,
        scales=SCALES,
    )


def _decoder_reach(decoder: Any) -> int:
    """How many frames on either side a frame's samples depend on."""

    def reach(module: torch.nn.Module) -> int:
        return sum(int(conv.padding[0]) for conv in module.modules() if isinstance(conv, torch.nn.Conv1d))

    frames, rate, blocks = float(reach(decoder.input_conv)), 1, decoder.num_blocks
    for number, (_, upsample) in enumerate(decoder.upsamples):
        frames += 1 / rate  # its kernel is two strides long
        rate *= upsample.stride[0]
        frames += max(map(reach, decoder.blocks[number * blocks : (number + 1) * blocks])) / rate
    return math.ceil(frames + reach(decoder.output_conv) / rate)


def _stages(generator: Any) -> dict[str, Stage]:
    def embedded(speaker: Tensor) -> Tensor:
        return generator.global_emb(speaker[None])

    def encode(tokens: Tensor, noise: Tensor, length: Tensor, speaker: Tensor) -> tuple[Tensor, ...]:
        x, mean, log_scale, _ = generator.text_encoder(tokens[None], torch.ones_like(tokens).sum()[None])
        frames = quick_layers.durations(generator.duration_predictor, x[0].T, noise, embedded(speaker))
        return torch.cat([mean, log_scale], 1)[0].T, frames * length, torch.ones_like(length)

    def flow(sample: Tensor, spare: Tensor, speaker: Tensor) -> Tensor:
        return quick_layers.undo_flow(generator.flow, sample, spare, embedded(speaker))

    def wave(frames: Tensor, speaker: Tensor) -> Tensor:
        return generator.decoder(frames.T[None], g=embedded(speaker)[..., None])[0, 0]

    one, latents = torch.tensor(1.0), torch.zeros(8, generator.decoder.input_conv.in_channels)
    return {
        "encode": Stage(encode, (TOKENS, torch.zeros(len(TOKENS), 2), one, SPEAKER), ["tokens", "noise"]),
        "flow": Stage(flow, (latents, torch.tensor([1, 1]), SPEAKER), ["sample"]),
        "wave": Stage(wave, (latents, SPEAKER), ["frames"]),
    }
