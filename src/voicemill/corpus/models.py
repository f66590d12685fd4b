"""Fetching the corpus stages' models. Each is converted once per user, and copied into the results."""

import shutil
import warnings
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path

from voicemill.cache import cached
from voicemill.errors import VoicemillError
from voicemill.files import digest, whole
from voicemill.hub import downloading
from voicemill.progress import tell


def fetch_whisper(model: str, target: Path) -> None:
    """Put `model`, a hub name or a folder, at `target` in CTranslate2's format."""
    with whole(target) as draft:
        if Path(model).is_dir():
            _convert_whisper(Path(model), draft)
        else:
            stored = cached(f"whisper-{digest(model)}", lambda to: _convert_whisper(_download(model), to))
            shutil.copytree(stored, draft)


def _download(model: str) -> Path:
    with suppress(OSError, ValueError):
        # Another program may have left a part of the model in the hub's cache.
        folder = _snapshot(model, local_files_only=True)
        if _is_whole(folder):
            return folder
    with downloading(f"transcribe.model: {model}, which is not a folder,"):
        tell(f"Downloading {model}")
        return _snapshot(model, local_files_only=False)


def _snapshot(model: str, local_files_only: bool) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(*patterns: str) -> Path:
        return Path(
            snapshot_download(model, allow_patterns=list(patterns), local_files_only=local_files_only)
        )

    folder = fetch("*.json", "*.txt", "model.bin", "model.safetensors", "model-0*.safetensors")
    # Most repositories hold the same weights in several formats, so the old one is a second choice.
    return folder if any(folder.glob("model*")) else fetch("pytorch_model.bin", "pytorch_model-0*.bin")


def _is_whole(folder: Path) -> bool:
    has_weights = any(folder.glob("*model*.bin")) or any(folder.glob("model*.safetensors"))
    return has_weights and (folder / "config.json").exists() and (folder / "tokenizer.json").exists()


def _convert_whisper(source: Path, target: Path) -> None:
    if (source / "model.bin").exists():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile)
        return
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoFeatureExtractor, AutoTokenizer, WhisperConfig

    if WhisperConfig.get_config_dict(source)[0].get("model_type") != "whisper":
        raise VoicemillError(
            f"transcribe.model: {source} is not a Whisper model in Transformers' or CTranslate2's format."
        )
    tell("Converting Whisper for CTranslate2")
    TransformersConverter(str(source)).convert(str(target), quantization="int8")
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / "tokenizer.json"))
    AutoFeatureExtractor.from_pretrained(source).save_pretrained(target)


def fetch_speaker_encoder(target: Path) -> None:
    """Resemblyzer's encoder as ONNX, so that the jobs that use it need not import torch."""
    with whole(target) as draft:
        shutil.copyfile(cached("speaker-encoder-1.onnx", _convert_speaker_encoder), draft)


def _convert_speaker_encoder(target: Path) -> None:
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic

    from voicemill.audio.voiceprint import MEL_BANDS, MOMENT_FRAMES

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.lstm = torch.nn.LSTM(MEL_BANDS, 256, 3, batch_first=True)
            self.linear = torch.nn.Linear(256, 256)

        def forward(self, mel: torch.Tensor) -> torch.Tensor:
            """(B, frames, bands) -> (B, 256)"""
            return self.linear(self.lstm(mel)[0][:, -1]).relu()

    checkpoint = str(distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt"))
    weights = torch.load(checkpoint, map_location="cpu", weights_only=True)["model_state"]
    encoder = Encoder()
    encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        example = (torch.zeros(1, MOMENT_FRAMES, MEL_BANDS),)
        torch.onnx.export(
            encoder, example, target, input_names=["mel"], dynamic_axes={"mel": {0: "batch"}}, dynamo=False
        )
    # In int8 it takes half the time. The first layer stays float: its input has no log, so a vast range.
    graph = onnx.load(target)
    layers = [node.name for node in graph.graph.node if node.op_type == "LSTM"]
    quantize_dynamic(graph, target, nodes_to_quantize=layers[1:], per_channel=True, reduce_range=True)
