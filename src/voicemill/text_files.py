"""Reading the text files that users write, however Notepad or Excel saved them."""

from pathlib import Path

import charset_normalizer

from voicemill.errors import VoicemillError


def read_user_text(path: Path) -> str:
    try:
        text = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    except OSError as error:
        raise VoicemillError(f"Cannot read {path}: {error.strerror}.") from None
    if text is None:
        raise VoicemillError(f"{path} is not text that Voicemill can decode. Save it as UTF-8.")
    return str(text)
