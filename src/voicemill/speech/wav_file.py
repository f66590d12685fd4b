"""Speech as a WAV file."""

from collections.abc import Iterable
from pathlib import Path

import soundfile as sf

from voicemill.audio.levels import Samples
from voicemill.errors import VoicemillError
from voicemill.files import whole


def write_wav(path: Path, pieces: Iterable[Samples], rate: int) -> None:
    try:
        with (
            whole(path) as draft,
            draft.open("wb") as file,
            sf.SoundFile(file, "w", rate, 1, "PCM_16", format="WAV") as out,
        ):
            for piece in pieces:
                out.write(piece)
    except OSError as error:
        raise VoicemillError(f"Cannot write {path}: {error.strerror}.") from None
