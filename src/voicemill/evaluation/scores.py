"""Have each speaker say sentences that training never saw, and compare them with the corpus."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jiwer
import numpy as np
import soundfile as sf
import soxr

from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.audio.pitch import tracked_f0
from voicemill.audio.voiceprint import SpeakerEncoder, unit
from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Utterance
from voicemill.corpus.tables import write_table
from voicemill.corpus.whisper import WINDOW_SECONDS, Whisper
from voicemill.evaluation.records import Evaluation, Score
from voicemill.progress import still
from voicemill.speech.formats import write_audio
from voicemill.speech.voice import Voice
from voicemill.text.repeats import plain_words

SENTENCES = files(__package__).joinpath("sentences.txt").read_text("utf-8").splitlines()
REFERENCE_CLIPS = 12
COLUMNS = [*Score.model_fields, "faults"]


def evaluate(
    voice: Voice,
    utterances: Sequence[Utterance],
    whisper: Whisper,
    encoder: SpeakerEncoder,
    results: Path,
    samples: Path,
) -> Evaluation:
    """Writes a WAV for each speaker into `samples`."""
    wavs = defaultdict(list)
    for utterance in utterances:
        wavs[utterance.speaker].append(results / utterance.wav)
    prints, pitches = {}, {}
    for speaker, own in wavs.items():
        chosen = own[:: -(-len(own) // REFERENCE_CLIPS)]
        clips = [soxr.resample(*sf.read(wav, dtype="float32"), ANALYSIS_RATE) for wav in chosen]
        prints[speaker], pitches[speaker] = _voiceprint(clips, encoder), _pitch(clips)

    scores = []
    for speaker in wavs:
        still(f"Evaluating {speaker}")
        spoken = [voice.say(sentence, speaker) for sentence in SENTENCES]
        sample = samples / f"{slug(speaker)}.wav"
        write_audio(sample, (np.pad(own, (0, voice.sample_rate // 4)) for own in spoken), voice.sample_rate)
        # An untrained model can drone on for longer than Whisper hears.
        longest = int(WINDOW_SECONDS * ANALYSIS_RATE)
        clips = [soxr.resample(own, voice.sample_rate, ANALYSIS_RATE)[:longest] for own in spoken]
        heard = "".join(word.text for words in whisper.hear(clips) for word in words).strip()
        own_print = _voiceprint(clips, encoder)
        likeness = {name: float(own_print @ other) for name, other in prints.items()}
        score = Score(
            speaker=speaker,
            sample=sample.relative_to(results).as_posix(),
            wer=round(100 * jiwer.wer(_words(" ".join(SENTENCES)), _words(heard)), 1),
            likeness=round(likeness[speaker], 3),
            nearest_speaker=max(likeness, key=likeness.__getitem__),
            heard=heard,
        )
        if not (pitch := _pitch(clips)):
            score.pitch_range = 0
        elif real := pitches[speaker]:
            score.pitch_error = round(abs(pitch[0] - real[0]), 2)
            score.pitch_range = round(pitch[1] / max(real[1], 0.1), 2)
        scores.append(score)
    return Evaluation(scores=scores)


def write_scores(evaluation: Evaluation, path: Path) -> None:
    write_table(path, COLUMNS, [{**dict(own), "faults": ", ".join(own.faults)} for own in evaluation.scores])


def _words(text: str) -> str:
    return " ".join(plain_words(text))


def _voiceprint(clips: Sequence[Samples], encoder: SpeakerEncoder) -> Samples:
    return unit(np.concatenate(encoder.embed([encoder.moments(clip) for clip in clips])).mean(0))


def _pitch(clips: Sequence[Samples]) -> tuple[float, float] | None:
    """The median, and the span of the middle three fifths, in semitones."""
    f0 = tracked_f0(clips)
    if not len(f0):
        return None
    low, median, high = np.percentile(12 * np.log2(f0), [20, 50, 80]).tolist()
    return median, high - low
