"""An ESPnet VITS checkpoint as an ONNX file with the inputs that Piper's runtime feeds."""

from dataclasses import dataclass
from pathlib import Path

import torch
from espnet2.tasks.gan_tts import GANTTSTask

from voicemill.files import whole
from voicemill.training.run import CONFIG, MODEL


@dataclass(frozen=True)
class Exported:
    sample_rate: int
    hop_length: int
    tokens: list[str]
    speaker_rows: int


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


def export_onnx(run: Path, target: Path) -> Exported:
    model, args = GANTTSTask.build_model_from_file(run / CONFIG, run / MODEL, "cpu")
    generator = model.tts.generator
    example = torch.ones(1, 21, dtype=torch.long), torch.tensor([21]), torch.ones(3), torch.tensor([0])
    with whole(target) as draft, torch.no_grad():
        torch.onnx.export(
            _PiperInterface(generator).eval(),
            example,
            draft,
            input_names=["input", "input_lengths", "scales", "sid"],
            output_names=["output"],
            dynamic_axes={"input": {1: "tokens"}, "output": {2: "samples"}},
            opset_version=17,
            dynamo=False,  # the newer exporter cannot follow the duration flow
        )
    return Exported(model.tts.fs, generator.upsample_factor, args.token_list, generator.spks)
