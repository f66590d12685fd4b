"""RTTM, the usual format for who speaks when."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from voicemill.corpus.cuts import Span
from voicemill.errors import VoicemillError, some
from voicemill.text_files import read_user_text

MOST_BYTES = 50_000_000
EDGE = 0.25  # seconds by which a turn may run into the next person's speech: nobody marks them closer
# Such a label tells the people of one recording apart, and means someone else in the next.
NUMBERED = re.compile(
    r"(?i)<NA>|(speaker|spkr?|speech|sp|talker|person|voice|cluster|ch|channel|(co-?)?host|guest|caller"
    r"|moderator|interview(er|ee)|narrator|participant|unknown|other|(fe)?male|(wo)?man|[a-z])?"
    r"([_ -]?\d+|[_ -][a-z])?"
)


class Turn(NamedTuple):
    start: float
    end: float
    label: str


def field(name: str) -> str:
    """RTTM has no quoting."""
    return re.sub(r"\s", "_", name)


def name_in(label: str) -> str | None:
    return None if NUMBERED.fullmatch(label) else label


def file_id(recording: str) -> str:
    return field(PurePosixPath(recording).stem)


def rttm_text(recording: str, turns: Iterable[Turn]) -> str:
    return "".join(
        f"SPEAKER {file_id(recording)} 1 {start:.3f} {end - start:.3f} <NA> <NA> {field(label)} <NA> <NA>\n"
        for start, end, label in sorted(turns)
    )


def read_rttm(path: Path, recording: str, length: float) -> list[Turn]:
    """A file that holds several recordings' turns must know this one by its name."""
    if path.stat().st_size > MOST_BYTES:
        raise VoicemillError(f"{path} has over {MOST_BYTES // 10**6} MB, and is too large to be RTTM.")
    by_file = defaultdict(list)
    for number, line in enumerate(read_user_text(path).splitlines(), 1):
        cells = line.split()
        if not cells or cells[0].upper() != "SPEAKER":
            continue
        # Some tools write a file's name with its spaces.
        found = re.fullmatch(
            r"(.+?) \d+ (\S+) (\S+) <NA> <NA> (.+?)( <NA>| [\d.]+)?( <NA>)?", " ".join(cells[1:])
        )
        try:
            start, seconds = (float(cell.replace(",", ".")) for cell in (found.group(2, 3) if found else ()))
        except ValueError:
            start = seconds = math.nan
        if not found or not (0 <= start < math.inf and 0 <= seconds < math.inf):
            raise VoicemillError(
                f"{path}, line {number} is not an RTTM turn. Write: "
                "SPEAKER <file> 1 <start> <seconds> <NA> <NA> <speaker> <NA> <NA>"
            )
        by_file[field(found[1])].append(Turn(start, start + seconds, found[4]))
    if not by_file:
        raise VoicemillError(f"{path} has no SPEAKER lines. Fill it, or remove it to have the turns found.")
    if (turns := by_file.get(file_id(recording))) is None:
        if len(by_file) > 1:
            raise VoicemillError(
                f"{path} has no turns for {file_id(recording)}, only for {some(by_file, 5)}."
            )
        (turns,) = by_file.values()
    if (last := max(turn.start for turn in turns)) > length + 1:
        raise VoicemillError(
            f"{path} has a turn at {last:.0f} s, and {recording} lasts {length:.0f} s. "
            "Its times must be seconds in that recording."
        )
    return sorted(turns)


def label_by_turns(pieces: Sequence[Span], turns: Sequence[Turn]) -> list[str | None]:
    """A piece is someone's if their turns cover it but for the edges, and nobody else's reach into it."""
    reach = list(accumulate((turn.end for turn in turns), max))
    labels: list[str | None] = []
    for start, end in pieces:
        shared: dict[str, float] = defaultdict(float)
        for index in range(bisect_left(reach, start), len(turns)):
            if (turn := turns[index]).start >= end:
                break
            seconds = min(end, turn.end) - max(start, turn.start)
            if seconds > min(EDGE, (turn.end - turn.start) / 2, (end - start) / 2):
                shared[turn.label] += seconds
        is_clear = len(shared) == 1 and sum(shared.values()) >= max(end - start - 2 * EDGE, (end - start) / 2)
        labels.append(next(iter(shared)) if is_clear else None)
    return labels
