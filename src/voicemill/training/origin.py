"""Where a run starts: from its base or, after a small change to the corpus, from an earlier run."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from voicemill.files import digest
from voicemill.stored import Stored
from voicemill.training.layout import Clip
from voicemill.training.records import FORMAT, MODEL, ORIGIN, PROGRESS, Progress

# With more of the corpus new than this, a fresh start costs little more and carries nothing stale.
MOST_CHANGE = 0.5
LEAST_CHANGE = 0.05  # what a smaller change counts as, so that it gets steps enough to be learned


class Origin(Stored):
    """Written when a run begins, so that it is the same at every resume."""

    format: int = FORMAT
    family: str  # runs of one recipe and base
    clips: dict[str, int]  # the samples of each clip, by a digest of its audio, text and speaker
    learned: list[str] = []  # digests of the audio that it or an ancestor trains on
    not_held_out: list[str] = []  # keys of validation clips that an ancestor learned, and so cannot judge
    speakers: list[int]
    parent: str | None = None
    change: float = 1
    changed_speakers: list[int] = []
    inherited_seconds: float = 0

    def allowed_seconds(self, limit: float) -> float:
        """What the parent left of the limit, and the changed share of what it had used."""
        return limit - (1 - self.change) * min(limit, self.inherited_seconds)


def find_origin(data: Sequence[Clip], results: Path, family: str, afresh: bool) -> Origin:
    named = {digest(clip.audio, clip.text, str(clip.speaker)): clip for clip in data}
    clips = {name: clip.samples for name, clip in named.items()}
    valid = [clip for clip in data if clip.part == "valid"]
    learned = sorted(clip.audio for clip in data if clip.part == "train")
    origin = Origin(
        family=family, clips=clips, learned=learned, speakers=sorted({clip.speaker for clip in data})
    )
    kin = [(run, old) for run, old in _finished(results) if old.family == family]
    if afresh or not kin:
        return origin
    run, old = min(kin, key=lambda found: _change(found[1].clips, clips))
    change, known = _change(old.clips, clips), set(old.learned)
    not_held_out = [clip.key for clip in valid if clip.audio in known]
    if max(change, len(not_held_out) / len(valid)) <= MOST_CHANGE:
        origin.parent, origin.change = run.relative_to(results).as_posix(), max(change, LEAST_CHANGE)
        origin.learned, origin.not_held_out = sorted(known.union(learned)), not_held_out
        origin.changed_speakers = sorted({named[name].speaker for name in clips if name not in old.clips})
        origin.inherited_seconds = old.inherited_seconds + Progress.load(run / PROGRESS).seconds
    return origin


def load_origin(run: Path) -> Origin:
    return Origin.load(run / ORIGIN)


def _finished(results: Path) -> Iterable[tuple[Path, Origin]]:
    """The newest first."""
    for record in sorted(results.glob(f"training/*/{PROGRESS}"), key=lambda path: -path.stat().st_mtime):
        if (record.parent / MODEL).exists() and (record.parent / ORIGIN).exists():
            yield record.parent, load_origin(record.parent)


def _change(old: Mapping[str, int], new: Mapping[str, int]) -> float:
    """The share that came or went. A correction does both, and counts once."""
    came = sum(samples for clip, samples in new.items() if clip not in old) / sum(new.values())
    went = sum(samples for clip, samples in old.items() if clip not in new) / sum(old.values())
    return max(came, went)
