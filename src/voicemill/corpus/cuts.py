"""Where to cut a recording into clips."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from voicemill.audio.activity import FRAME_SECONDS, Activity
from voicemill.audio.levels import ANALYSIS_RATE, Samples, guard_peak
from voicemill.config import SegmentSettings
from voicemill.corpus.records import LONGEST_PAUSE, SENTENCE_PAUSE, SURE_PAUSE

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pydub looks for an ffmpeg program, which is not needed here
    from pydub import AudioSegment
    from pydub.silence import detect_silence

Span = tuple[float, float]
Reader = Callable[[float, float], Samples]  # start and end in seconds -> samples at ANALYSIS_RATE

MARGIN = 0.1  # of silence left at each edge
# The longer a clip is past this, the shorter a pause will do to cut it: one doubtful word then costs
# less audio, and a fluent reader still has enough utterances.
EASY_SECONDS = 4.5


@dataclass(frozen=True)
class Cut:
    start: float
    end: float
    pause_before: float
    pause_after: float
    pieces: Sequence[Span]

    @property
    def longest_pause(self) -> float:
        return round(max((after[0] - before[1] for before, after in pairwise(self.pieces)), default=0), 3)

    @property
    def phrases(self) -> list[Span]:
        """The parts between clear pauses, in seconds into the clip. The sound can change at such a pause."""
        pauses = [(a[1], b[0]) for a, b in pairwise(self.pieces) if b[0] - a[1] >= 3 * MARGIN]
        starts = [self.start, *(end - MARGIN for _, end in pauses)]
        ends = [*(start + MARGIN for start, _ in pauses), self.end]
        return [(start - self.start, end - self.start) for start, end in zip(starts, ends, strict=True)]


def speech_pieces(activity: Activity, read: Reader, settings: SegmentSettings) -> list[Span]:
    """The speech between pauses, in pieces that fit a clip."""
    stretches = speech_stretches(activity)
    return [piece for stretch in stretches for piece in _split(stretch, activity, read, settings)]


def cut_pieces(
    pieces: Sequence[Span], activity: Activity, settings: SegmentSettings, voices: Sequence[str | None] = ()
) -> tuple[list[Cut], list[Span]]:
    """The clips of a recording, and the speech that is too short to make one."""
    # A download that broke off, or a file cut by the clock, begins or ends at full voice, inside a word.
    loud = np.percentile(activity.level, 90) - 12
    edges = [0 if part.min() > loud else LONGEST_PAUSE for part in (activity.level[:3], activity.level[-3:])]
    return group(pieces, len(activity.level) * FRAME_SECONDS, settings, edges, voices)


def speech_stretches(activity: Activity) -> list[Span]:
    """Runs of speech between sure pauses. The detector finds them, and the level sets their edges."""
    edges = np.flatnonzero(np.diff(activity.speech > 0.3, prepend=False, append=False)).reshape(-1, 2)
    reach, around = round(0.15 / FRAME_SECONDS), round(1 / FRAME_SECONDS)
    stretches: list[Span] = []
    for first, last in edges.tolist():
        if activity.speech[first:last].max() < 0.5:
            continue
        floor, loud = np.percentile(activity.level[max(0, first - around) : last + around], [10, 95])
        threshold = np.clip(floor + 10, loud - 38, loud - 15)
        near = max(0, first - reach)
        heard = near + np.flatnonzero(activity.level[near : last + reach] > threshold)
        # The detector is slow to let go, and runs over a fluent reader's pauses.
        for run in np.split(heard, 1 + np.flatnonzero(np.diff(heard) > SURE_PAUSE / FRAME_SECONDS)):
            if not len(run):
                continue
            start, end = float(run[0] * FRAME_SECONDS), float((run[-1] + 1) * FRAME_SECONDS)
            while stretches and start - stretches[-1][1] < SURE_PAUSE:
                previous = stretches.pop()
                start, end = min(start, previous[0]), max(end, previous[1])
            stretches.append((start, end))
    # Music trips the detector now and then, but does not hold it.
    return [
        (start, end)
        for start, end in stretches
        if activity.speech[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)].mean() >= 0.45
    ]


def _split(stretch: Span, activity: Activity, read: Reader, settings: SegmentSettings) -> Iterator[Span]:
    """Take pieces that fit a clip off the front of a stretch."""
    start, end = stretch
    longest = settings.max_seconds - 2 * MARGIN
    while end - start > longest:
        least = min(settings.min_seconds, longest / 2)
        # The window is at least 0.4 s wide, even if that leaves a remainder too short to use.
        window = start + least, min(start + longest, max(end - least, start + least + 0.4))
        pause = _best_pause(read(*window), window[0]) or _quietest_point(activity, window)
        yield start, pause[0]
        start = pause[1]
    yield start, end


def _best_pause(samples: Samples, offset: float) -> Span | None:
    pcm = (guard_peak(samples) * 32767).astype(np.int16).tobytes()
    sound = AudioSegment(pcm, sample_width=2, frame_rate=ANALYSIS_RATE, channels=1)
    pauses = detect_silence(sound, min_silence_len=100, silence_thresh=sound.dBFS - 18, seek_step=10)
    if not pauses:
        return None
    first, last = max(pauses, key=lambda pause: pause[1] - pause[0])
    return offset + first / 1000, offset + last / 1000


def _quietest_point(activity: Activity, window: Span) -> Span:
    first, last = (round(seconds / FRAME_SECONDS) for seconds in window)
    smooth = np.convolve(activity.level[first:last], np.ones(8), "valid")
    point = float(first + smooth.argmin() + 4) * FRAME_SECONDS
    return point, point


def group(
    pieces: Sequence[Span],
    duration: float,
    settings: SegmentSettings,
    edges: Sequence[float] = (1, 1),
    voices: Sequence[str | None] = (),
) -> tuple[list[Cut], list[Span]]:
    """Join pieces into clips so that the least speech is lost and the cuts fall in the longest pauses.

    Where `voices` says whose each piece is, a clip holds only one person's.
    """
    if not pieces:
        return [], []
    # pauses[i] lies before piece i, and a clip may take half of it. `edges` count at the recording's ends.
    inner = [after[0] - before[1] for before, after in pairwise(pieces)]
    pauses = [max(edges[0], pieces[0][0]), *inner, max(edges[1], duration - pieces[-1][1])]

    def cut(first: int, last: int) -> Cut:
        start = max(0.0, pieces[first][0] - min(MARGIN, pauses[first] / 2))
        end = min(duration, pieces[last][1] + min(MARGIN, pauses[last + 1] / 2))
        before, after = round(pauses[first], 3), round(pauses[last + 1], 3)
        return Cut(round(start, 3), round(end, 3), before, after, pieces[first : last + 1])

    # best[n] is the best score for the first n pieces, and where its last clip begins (None: piece dropped).
    best: list[tuple[float, int | None]] = [(0.0, None)]
    for last, (start, end) in enumerate(pieces):
        options: list[tuple[float, int | None]] = [(best[last][0] - 0.3 - 2 * (end - start), None)]
        for first in range(last, -1, -1):
            clip = cut(first, last)
            if clip.end - clip.start > settings.max_seconds + 1e-6:
                break
            if clip.end - clip.start >= settings.min_seconds:
                excess = max(0.0, clip.end - clip.start - EASY_SECONDS)
                options.append((best[first][0] - 0.05 * excess**2, first))
            if pauses[first] > LONGEST_PAUSE or (voices and voices[first - 1] != voices[first]):
                break
        score, begin = max(options, key=lambda option: option[0])
        best.append((score + 3 * (min(pauses[last + 1], LONGEST_PAUSE) - SENTENCE_PAUSE), begin))

    cuts, dropped, done = [], [], len(pieces)
    while done:
        if (begin := best[done][1]) is None:
            dropped.append(pieces[done - 1])
            done -= 1
        else:
            cuts.append(cut(begin, done - 1))
            done = begin
    return cuts[::-1], dropped[::-1]
