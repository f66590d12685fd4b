"""Clean: mono, band-pass, one loudness gain under a peak guard, one sample rate."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile as sf

from voicemill.audio.decode import BLOCK_SAMPLES, Decoder, UnusableAudio
from voicemill.audio.filters import LOUDNESS_METER, SILENCE_LUFS, FilterChain, band_pass, denoiser
from voicemill.audio.levels import PEAK_LIMIT, Samples, noise_floor
from voicemill.config import CleanSettings
from voicemill.corpus.inventory import Source
from voicemill.corpus.records import CleanedBatch, Recording, Rejection
from voicemill.files import whole
from voicemill.progress import still

log = logging.getLogger(__name__)


def clean_batch(
    root: Path, sources: Sequence[Source], settings: CleanSettings, rate: int, audio_file: Path
) -> CleanedBatch:
    """Clean the recordings into one FLAC file, end to end. One that cannot be used is listed as rejected."""
    batch = CleanedBatch()
    used: dict[str, str] = {}
    with whole(audio_file) as draft, sf.SoundFile(draft, "w", rate, 1, "PCM_16", compression_level=0) as out:
        for source in sources:
            name = source.name
            try:
                if source.digest in used:
                    raise UnusableAudio(f"duplicate: the same file as {used[source.digest]}")
                batch.recordings.append(_clean(root / source.path, name, settings, out, audio_file.parent))
                used[source.digest] = name
                log.info("cleaned %s", name)
            except UnusableAudio as error:
                batch.rejected.append(Rejection(recording=name, reason=str(error)))
                log.info("rejected %s: %s", name, error)
    return batch


def _clean(path: Path, name: str, settings: CleanSettings, out: sf.SoundFile, scratch: Path) -> Recording:
    rate = out.samplerate
    decoder = Decoder(path, rate)
    chain = FilterChain([*band_pass(settings.highpass_hz, settings.lowpass_hz, rate), LOUDNESS_METER], rate)
    # The gain is known only at the end, and hours of sound do not belong in memory.
    with tempfile.TemporaryFile(dir=scratch) as spool:
        peak = 0.0
        for block in chain(decoder):
            peak = max(peak, float(np.abs(block).max()))
            spool.write(block.data)
            still(f"Cleaning {name}, at minute {spool.tell() / 4 / rate / 60:.0f}")
        if spool.tell() < 4 * 0.4 * rate:  # the meter's shortest window
            raise UnusableAudio("damaged: no sound could be decoded" if decoder.damage else "too short")
        if not chain.lufs > SILENCE_LUFS:
            raise UnusableAudio("silent")
        gain = 10 ** ((settings.loudness_lufs - chain.lufs) / 20)
        # One slammed door should not make a whole recording quiet: only the stored file is turned down.
        held_back = max(1.0, gain * peak / PEAK_LIMIT)

        def levelled() -> Iterator[Samples]:
            spool.seek(0)
            while chunk := spool.read(4 * BLOCK_SAMPLES):
                yield np.frombuffer(chunk, np.float32) * np.float32(gain)

        offset, blocks = out.frames, levelled()
        if settings.denoise:
            blocks = FilterChain(denoiser(rate, noise_floor(levelled())), rate)(blocks)
        for block in blocks:
            out.write(block / held_back)
    return Recording(
        name=name, offset=offset, length=out.frames - offset, gain=held_back, damage=decoder.damage
    )
