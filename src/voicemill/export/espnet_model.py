"""A run of the espnet recipe, with Piper's interface."""

from pathlib import Path

import torch
from espnet2.tasks.gan_tts import GANTTSTask

from voicemill.export.onnx_model import Trained
from voicemill.text.phonemes import ESPEAK_VOICE
from voicemill.training.records import CONFIG, MODEL

SCALES = {"noise_scale": 0.667, "length_scale": 1.0, "noise_w": 0.8}


class _PiperInterface(torch.nn.Module):
    def __init__(self, generator: torch.nn.Module) -> None:
        super().__init__()
        self.generator = generator

    def forward(
        self, tokens: torch.Tensor, lengths: torch.Tensor, scales: torch.Tensor, speaker: torch.Tensor
    ) -> torch.Tensor:
        """(1, T_text), (1,), (3,), (1,) -> (1, 1, T_wav). The scales are noise, length and duration noise."""
        wav, _, _ = self.generator.inference(  # type: ignore[operator]
            tokens, lengths, sids=speaker, noise_scale=scales[0], alpha=scales[1], noise_scale_dur=scales[2]
        )
        return wav.unsqueeze(1)


def load_trained(run: Path) -> Trained:
    model, args = GANTTSTask.build_model_from_file(run / CONFIG, run / MODEL, "cpu")
    generator = model.tts.generator
    return Trained(
        model=_PiperInterface(generator),
        sample_rate=model.tts.fs,
        hop_length=generator.upsample_factor,
        espeak_voice=ESPEAK_VOICE,
        id_map={token: [number] for number, token in enumerate(args.token_list)},
        speaker_rows=generator.spks,
        scales=SCALES,
    )
