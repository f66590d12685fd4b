"""A trained model as ONNX: one graph for Piper's runtime, and the same model in stages for Voicemill's."""

import inspect
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from zipfile import ZipFile, ZipInfo

import onnxruntime
import torch
from torch import Tensor

from voicemill.files import whole
from voicemill.speech.folder import LAYOUT, Layout

TOKENS = torch.arange(21)  # to trace with
SPEAKER = torch.tensor(0)


@dataclass(frozen=True)
class Stage:
    """The graph's inputs are named as the function's parameters. Those in `varying` have any length."""

    function: Callable[..., Any]
    example: tuple[Tensor, ...]
    varying: Sequence[str]


@dataclass(frozen=True)
class Trained:
    """A model that takes (tokens, lengths, scales, speaker), and what the runtimes must know of it."""

    model: torch.nn.Module
    stages: Mapping[str, Stage]  # speech/stages.py says what each does
    layout: Layout
    sample_rate: int
    espeak_voice: str
    id_map: Mapping[str, Sequence[int]]
    speaker_rows: int
    scales: Mapping[str, float]
    lasting_weights: Mapping[str, Tensor] | None = None  # for a later voice to start from


class _Part(torch.nn.Module):
    """The exporter takes only a module, and keeps those of its weights that the function reads."""

    def __init__(self, model: torch.nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.function = model, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def export_onnx(model: torch.nn.Module, target: Path) -> None:
    example = TOKENS[None], torch.tensor([len(TOKENS)]), torch.ones(3), SPEAKER[None]
    names, varying = (
        ["input", "input_lengths", "scales", "sid"],
        {"input": {1: "tokens"}, "output": {2: "samples"}},
    )
    with whole(target) as draft:
        draft.write_bytes(
            _graph(model, example, input_names=names, output_names=["output"], dynamic_axes=varying)
        )


def export_stages(trained: Trained, target: Path) -> None:
    # A bare ZipInfo has a fixed date, so the same weights give the same file.
    with whole(target) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(ZipInfo(LAYOUT), json.dumps(asdict(trained.layout)))
        for name, stage in trained.stages.items():
            graph = _graph(
                _Part(trained.model, stage.function),
                stage.example,
                input_names=list(inspect.signature(stage.function).parameters),
                dynamic_axes={own: {0: "length"} for own in stage.varying},
            )
            archive.writestr(ZipInfo(f"{name}.onnx"), _optimised(graph))


def _optimised(graph: bytes) -> bytes:
    """Done at each start, this would take longer than all the rest of loading a voice."""
    with NamedTemporaryFile(suffix=".onnx") as file:
        options = onnxruntime.SessionOptions()
        # The level above it would tie the graph to this machine's processor.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = file.name
        onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        return file.read()


@torch.no_grad()
def _graph(model: torch.nn.Module, example: tuple[Tensor, ...], **options: Any) -> bytes:
    file: Any = io.BytesIO()
    # The newer exporter cannot follow the duration flow.
    torch.onnx.export(model.eval(), example, file, opset_version=17, dynamo=False, **options)
    return file.getvalue()
