"""A trained model as an ONNX file with the inputs that Piper's runtime feeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from voicemill.files import whole


@dataclass(frozen=True)
class Trained:
    """A model that takes (tokens, lengths, scales, speaker), and what Piper must know of it."""

    model: torch.nn.Module
    sample_rate: int
    hop_length: int
    espeak_voice: str
    id_map: Mapping[str, Sequence[int]]
    speaker_rows: int
    scales: Mapping[str, float]
    lasting_weights: Mapping[str, torch.Tensor] | None = None  # for a later voice to start from


def export_onnx(model: torch.nn.Module, target: Path) -> None:
    example = torch.arange(21)[None], torch.tensor([21]), torch.ones(3), torch.tensor([0])
    with whole(target) as draft, torch.no_grad():
        torch.onnx.export(
            model.eval(),
            example,
            draft,
            input_names=["input", "input_lengths", "scales", "sid"],
            output_names=["output"],
            dynamic_axes={"input": {1: "tokens"}, "output": {2: "samples"}},
            opset_version=17,
            dynamo=False,  # the newer exporter cannot follow the duration flow
        )
