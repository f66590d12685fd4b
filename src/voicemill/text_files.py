"""Reading the text files that users write, however Notepad or Excel saved them."""

from pathlib import Path

import charset_normalizer

from voicemill.errors import VoicemillError


def read_user_text(path: Path) -> str:
    try:
        readings = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"])
    except OSError as error:
        raise VoicemillError(f"Cannot read {path}: {error.strerror}.") from None
    # Other bytes are hardly ever valid UTF-8, but rare characters in UTF-8 can look better as Windows-1252.
    text = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if text is None:
        raise VoicemillError(f"{path} is not text that Voicemill can decode. Save it as UTF-8.")
    return str(text)
