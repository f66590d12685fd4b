"""What to say when the recordings lie in no speaker's folder, and hardly anyone is found in them."""

from collections.abc import Sequence
from pathlib import Path

from voicemill.corpus.people.records import LEAST_SECONDS
from voicemill.corpus.records import CleanedBatch
from voicemill.errors import VoicemillError, some

ONE_PERSON = (
    "If these files are all one person's, they belong in a folder with that person's name, inside the one "
    "that `recordings` names. Short files are then used too."
)


def nobody_found(recordings: Path, batches: Sequence[CleanedBatch]) -> VoicemillError:
    place = recordings.resolve()
    if any(batch.recordings for batch in batches):
        return VoicemillError(
            f"Found nobody who speaks clearly for {LEAST_SECONDS} s or more in {place}.\n{ONE_PERSON}"
        )
    files = (f"  {row.recording}: {row.cause}" for batch in batches for row in batch.rejected)
    return VoicemillError(
        f"No file in {place} has sound that can be used:\n{some(files, 10, '\n')}\n"
        "Check that `recordings` is the right folder."
    )
