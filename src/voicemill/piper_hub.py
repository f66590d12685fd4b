"""Piper's voices on Hugging Face. One that was downloaded before needs no network."""

import re
from contextlib import suppress
from pathlib import Path

from voicemill.hub import downloading

REPOSITORY = "rhasspy/piper-voices"
NAME = re.compile(
    r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<voice>\w+)-(?P<size>x_low|low|medium|high)"
)
CARD = "MODEL_CARD"


def download_voice(name: str) -> Path:
    """The ONNX file of a voice such as en_US-john-medium. Its config is beside it."""
    from huggingface_hub import hf_hub_download

    model, config = f"{name}.onnx", f"{name}.onnx.json"
    if (stored := _stored(name, model)) and stored.with_name(config).exists():
        return stored
    with downloading(f"Piper's voice {name}"):
        hf_hub_download(REPOSITORY, _in_repository(name, config))
        with suppress(OSError):  # mirrors of the hub often leave it out
            hf_hub_download(REPOSITORY, _in_repository(name, CARD))
        return Path(hf_hub_download(REPOSITORY, _in_repository(name, model)))


def download_card(name: str) -> str:
    """A voice's model card, which comes with the voice, or nothing."""
    card = download_voice(name).with_name(CARD)
    return card.read_text("utf-8") if card.exists() else ""


def _stored(name: str, file: str) -> Path | None:
    """From any revision: the repository gets a new one with each voice that is added to it."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=REPOSITORY, repo_type="model"))
    found = (path for path in folder.glob(f"snapshots/*/{_in_repository(name, file)}") if path.exists())
    return max(found, key=lambda path: path.lstat().st_mtime, default=None)


def _in_repository(name: str, file: str) -> str:
    return NAME.sub(r"\g<language>/\g<locale>/\g<voice>/\g<size>", name) + f"/{file}"
