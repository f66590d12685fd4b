"""Clean: mono, band-pass, one loudness gain under a peak guard, one sample rate."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import soundfile as sf

from voicemill.audio.containers import UnusableAudio
from voicemill.audio.decode import BLOCK_SAMPLES, Decoder
from voicemill.audio.filters import LOUDNESS_METER, SILENCE_LUFS, Filter, FilterChain, band_pass, denoiser
from voicemill.audio.levels import PEAK_LIMIT, Samples, noise_floor
from voicemill.config import CleanSettings
from voicemill.corpus.inventory import Source
from voicemill.corpus.records import CleanedBatch, Recording, Rejection
from voicemill.files import whole
from voicemill.progress import still

log = logging.getLogger(__name__)

# The gain is known only at the end, so the sound waits on disk, as floats. Hours of those would take
# three times the room of the result: a recording that does not fit in here is decoded twice instead.
SPOOL_BYTES = 350_000_000


class Levels(NamedTuple):
    samples: int
    peak: float
    lufs: float


def clean_batch(
    root: Path, sources: Sequence[Source], settings: CleanSettings, rate: int, audio_file: Path
) -> CleanedBatch:
    """Clean the recordings into one FLAC file, end to end. One that cannot be used is listed as rejected."""
    batch = CleanedBatch()
    used: dict[str, str] = {}
    audio_file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=audio_file.parent) as spool, whole(audio_file) as draft:
        with sf.SoundFile(draft, "w", rate, 1, "PCM_16", compression_level=0) as out:
            for source in sources:
                name = source.name
                try:
                    if source.digest in used:
                        raise UnusableAudio(f"duplicate: the same file as {used[source.digest]}")
                    batch.recordings.append(_clean(root / source.path, name, settings, out, spool))
                    used[source.digest] = name
                    log.info("cleaned %s", name)
                except UnusableAudio as error:
                    batch.rejected.append(Rejection(recording=name, reason=str(error)))
                    log.info("rejected %s: %s", name, error)
        # libsndfile writes the last frame on closing, and says nothing if that fails. Reading it does.
        if batch.recordings:
            sf.read(draft, start=batch.recordings[-1].offset + batch.recordings[-1].length - 1)
    return batch


def _clean(path: Path, name: str, settings: CleanSettings, out: sf.SoundFile, spool: IO[bytes]) -> Recording:
    rate = out.samplerate
    decoder, filters = Decoder(path, rate), band_pass(settings.highpass_hz, settings.lowpass_hz, rate)
    levels = _measure(decoder, filters, name, spool)
    if decoder.reconsider():
        levels = _measure(decoder, filters, name, spool)
    if levels.samples < 0.4 * rate:  # the meter's shortest window
        raise UnusableAudio("damaged: no sound could be decoded" if decoder.damage else "too short")
    if not levels.lufs > SILENCE_LUFS:
        raise UnusableAudio("silent")
    gain = 10 ** ((settings.loudness_lufs - levels.lufs) / 20)
    # One slammed door should not make a whole recording quiet: only the stored file is turned down.
    held_back = max(1.0, gain * levels.peak / PEAK_LIMIT)

    def levelled() -> Iterator[Samples]:
        is_spooled = 4 * levels.samples <= SPOOL_BYTES
        for block in _replay(spool) if is_spooled else FilterChain(filters, rate)(decoder):
            yield block * np.float32(gain)

    offset, blocks = out.frames, levelled()
    if settings.denoise:
        blocks = FilterChain(denoiser(rate, noise_floor(levelled())), rate)(blocks)
    for block in blocks:
        out.write(block / held_back)
        still(f"Storing {name}, at minute {(out.frames - offset) / rate / 60:.0f}")
    return Recording(
        name=name, offset=offset, length=out.frames - offset, gain=held_back, damage=decoder.damage
    )


def _measure(decoder: Decoder, filters: Sequence[Filter], name: str, spool: IO[bytes]) -> Levels:
    """A pass over the recording, which leaves the filtered sound in the spool if it fits."""
    chain, samples, peak = FilterChain([*filters, LOUDNESS_METER], decoder.rate), 0, 0.0
    spool.seek(0)
    for block in chain(decoder):
        samples, peak = samples + len(block), max(peak, float(np.abs(block).max()))
        if 4 * samples <= SPOOL_BYTES:
            spool.write(block.data)
        else:
            spool.seek(0)
        still(f"Cleaning {name}, at minute {samples / decoder.rate / 60:.0f}")
    spool.truncate()
    return Levels(samples, peak, chain.lufs)


def _replay(spool: IO[bytes]) -> Iterator[Samples]:
    spool.seek(0)
    while chunk := spool.read(4 * BLOCK_SAMPLES):
        yield np.frombuffer(chunk, np.float32)
