"""Piper's voices on Hugging Face."""

import re
from pathlib import Path

from voicemill.errors import VoicemillError

REPOSITORY = "rhasspy/piper-voices"
NAME = re.compile(
    r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<voice>\w+)-(?P<size>x_low|low|medium|high)"
)


def download_voice(name: str) -> Path:
    """The ONNX file of a voice such as en_US-john-medium. Its config is beside it."""
    try:
        _download(name, f"{name}.onnx.json")
        return _download(name, f"{name}.onnx")
    except OSError as error:
        raise VoicemillError(
            f"Could not download Piper's voice {name} from {REPOSITORY} on Hugging Face "
            f"({str(error).strip().splitlines()[0]}). Check the name and the network."
        ) from None


def download_card(name: str) -> str:
    """A voice's model card, or nothing: mirrors of the hub often leave it out."""
    try:
        return _download(name, "MODEL_CARD").read_text("utf-8")
    except OSError:
        return ""


def _download(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    folder = NAME.sub(r"\g<language>/\g<locale>/\g<voice>/\g<size>", name)
    return Path(hf_hub_download(REPOSITORY, f"{folder}/{file}"))
