"""The files of a voice folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voicemill.errors import VoicemillError, check_format

FORMAT = 1
MODEL = "voice.onnx"  # for Piper
CONFIG = "voice.onnx.json"
STAGES = "stages.zip"  # the same model, cut up so that it can speak in pieces
LAYOUT = "layout.json"  # in that archive
WEIGHTS = "weights.pth"  # for a later voice to start from; speaking does not need it


@contextmanager
def voice_config(folder: Path) -> Iterator[dict[str, Any]]:
    """A key that the block finds missing, or of the wrong kind, is reported as damage to the file."""
    file = folder / CONFIG
    if not file.is_file():
        raise VoicemillError(
            f"{folder} is not a voice folder, which would hold {CONFIG}. "
            "`voicemill run` trains a voice, and writes it to results/voice in the project's folder."
        )
    try:
        config = json.loads(file.read_bytes())
        check_format(config["voicemill"]["format"], FORMAT, file)
        yield config
    except (ValueError, KeyError, TypeError) as error:
        raise VoicemillError(f"{file} is damaged, or not Voicemill's: {error!r}") from None


@dataclass(frozen=True)
class SourceFilter:
    """Of the warm recipe's further stages, in frames."""

    opening: int  # the tune of so many frames depends only on the first `opening_context`
    opening_context: int
    ending: int  # a question's rise lies within these
    tune_reach: int
    timbre_reach: int


@dataclass(frozen=True)
class Layout:
    """How the stages fit together. A reach is the frames on either side that a stage's output depends on."""

    hop: int  # samples in a frame
    first_piece: int  # frames
    growth: int  # a later piece has at most so many times the frames that came before it
    flow_reach: int
    wave_reach: tuple[int, int]  # before, and after
    source_filter: SourceFilter | None = None
