"""The model that training starts from: which it is, and its record."""

from pathlib import Path

from voicemill.config import TrainSettings
from voicemill.errors import VoicemillError
from voicemill.files import Manifest
from voicemill.piper_hub import NAME

DEFAULT_BASE = "en_US-john-medium"

# The files of a fetched base.
RECORD = "base.json"
PIPER = "piper.pth"  # the backbone and the lessons, for the warm recipe
START = "start.pth"  # trained weights to start from, if there are any


class Credit(Manifest):
    """What a voice folder says of its base."""

    name: str
    digest: str
    licence: str
    model_card: str = ""


class Base(Manifest):
    credit: Credit
    digest: str  # covers all that training takes from the base
    speakers: dict[str, int] = {}  # their rows in START


def base_of(settings: TrainSettings, results: Path) -> str | None:
    """A hub name or a path, checked as far as that can be done without opening it."""
    if settings.base is None:
        return DEFAULT_BASE if settings.recipe == "warm" else None
    base, path = settings.base, Path(settings.base)
    if not path.exists() and not NAME.fullmatch(base):
        raise VoicemillError(
            f"train.base: {base} is not a file or a folder, nor the name of a Piper voice, such as "
            f"{DEFAULT_BASE}."
        )
    if path.resolve().is_relative_to((results / "voice").resolve()):
        raise VoicemillError(f"train.base: this run would replace {base}. Copy it, and name the copy.")
    is_checkpoint = path.is_file() and path.suffix.lower() != ".onnx"
    if settings.recipe == "espnet" and not is_checkpoint:
        raise VoicemillError(
            f"train.base: the espnet recipe starts only from an ESPnet checkpoint, such as a run's "
            f"model.pth, and {base} is none. Piper's voices and voice folders are for train.recipe: warm."
        )
    if settings.recipe == "warm" and is_checkpoint:
        raise VoicemillError(
            f"train.base: the warm recipe starts from a Piper voice (.onnx) or a voice folder, and {base} is "
            "neither. An ESPnet checkpoint is for train.recipe: espnet."
        )
    return base


def unfit(base: object, reason: object) -> VoicemillError:
    return VoicemillError(f"train.base: {base} cannot be the base: {reason}.")
