"""The words that the user has given for a recording. Light to import."""

from typing import NamedTuple


class Given(NamedTuple):
    recording: str  # as in the tables
    file: str  # relative to the recordings folder: a transcript, or the table that `text` comes from
    digest: str = ""  # of a transcript, which the job reads
    text: str | None = None  # a table's words for a ready-cut clip: all of the recording, or start to end
    start: float | None = None
    end: float | None = None
