"""Telling cheaply whether a model is still the same."""

import zlib
from pathlib import Path

from voicemill.files import digest
from voicemill.training.records import CONFIG

SAMPLE_BYTES = 1 << 20


def model_key(model: str) -> str:
    """A hub model goes by its name, and others by a sample of each file: training changes all weights."""
    place = Path(model)
    if not place.exists():
        return digest(model)
    beside = [f"{place.name}.json", *(["MODEL_CARD"] if place.suffix == ".onnx" else [CONFIG])]
    files = place.glob("[!.]*") if place.is_dir() else [place, *map(place.with_name, beside)]
    samples = []
    for path in sorted(path for path in files if path.is_file()):
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size // 2 - SAMPLE_BYTES))
            samples.append(f"{path.name} {zlib.crc32(file.read(2 * SAMPLE_BYTES))}")
    return digest(*samples)
