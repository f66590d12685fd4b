"""How much disk a run will take, before it starts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from voicemill.config import Settings
from voicemill.errors import VoicemillError
from voicemill.workflow.freed import MODEL, is_freed
from voicemill.workflow.project import Project
from voicemill.workflow.room import ADVICE, free_bytes, size

PROBES = 24  # of each kind of file, the largest so many are opened, and as many of the rest
FLAC_BYTES, WAV_BYTES = 1.2, 2  # for each sample
SPEECH_SHARE = 0.7  # of a recording, at best, ends up in clips
SURE_SHARE = 0.5  # of the estimate: silence takes less room, and a speaker may not be selected
WHISPER_BYTES = 250e6  # the default model's
VOICE_BYTES = {"warm": 0.4e9, "espnet": 3e9}  # base, checkpoints and voice folder
FRAME_BYTES_PER_SECOND = 200e6 / 3600


class Estimate(NamedTuple):
    seconds: float
    corpus: float
    voice: float


def check_room(project: Project) -> str | None:
    """A line for the user, if there are recordings to clean. A real run that cannot fit is refused."""
    settings, new = project.settings, defaultdict[str, list[Path]](list)
    for folder, batches in project.batches.items():
        stored = project.work / "recordings" / folder
        for batch, sources in batches.items():
            if not (stored / batch / "audio.json").exists():
                new[folder] += [project.inventory.root / source.path for source in sources]
    if not new:
        return None
    need, free = estimate(new, settings, counting=False), free_bytes(project.results)
    if SURE_SHARE * need.corpus > free:
        need = estimate(new, settings, counting=True)  # no refusal on a header's word
    has_whisper = any(not is_freed(file) for file in project.work.glob(f"whisper/*/{MODEL}"))
    models = 0 if has_whisper else WHISPER_BYTES
    length = (
        f"{need.seconds / 3600:.1f} hours" if need.seconds >= 3600 else f"{need.seconds / 60:.1f} minutes"
    )
    line = (
        f"Disk: about {size(need.corpus + models)} for the corpus ({length} of recordings to clean), "
        f"and {size(need.voice)} more to train a voice. {size(free)} is free."
    )
    if SURE_SHARE * need.corpus > free and not project.is_preview():
        raise VoicemillError(
            f"The disk of {project.results} cannot hold this run, so nothing was started.\n{line}\n"
            f"{ADVICE} Or set `results` to a folder on another disk."
        )
    return line if need.corpus + models + need.voice < free else f"{line} That may not be enough."


def estimate(files: Mapping[str, Sequence[Path]], settings: Settings, counting: bool) -> Estimate:
    """`files` are by speaker."""
    lengths = _lengths([file for own in files.values() for file in own], counting)
    speakers = sorted((sum(lengths[file] for file in own) for own in files.values()), reverse=True)
    select, seconds = settings.select, sum(speakers)
    selected = speakers[: None if select.count == "all" else select.count]
    kept = sum(min(SPEECH_SHARE * own, select.wanted_seconds) for own in selected)
    return Estimate(
        seconds,
        settings.sample_rate * (FLAC_BYTES * seconds + WAV_BYTES * kept),
        VOICE_BYTES[settings.train.recipe] + FRAME_BYTES_PER_SECOND * kept,
    )


def _lengths(files: Sequence[Path], counting: bool) -> dict[Path, float]:
    """Seconds. Files that are not opened go by their size, and the bit rate of their like."""
    from voicemill.audio import containers  # FFmpeg, which a run with nothing to do can do without

    def seconds(file: Path) -> float:
        with suppress(containers.UnusableAudio):
            if counting:
                found = containers.counted_seconds(file)
            else:
                with containers.opened(file) as container:
                    found = containers.stated_seconds(container)
            return found if found <= containers.MAX_SECONDS else 0
        return 0

    kinds: dict[str, list[tuple[int, Path]]] = defaultdict(list)
    for file in files:
        with suppress(OSError):  # the job will give the reason
            kinds[file.suffix.lower()].append((file.stat().st_size, file))
    lengths: dict[Path, float] = defaultdict(float)
    for own in kinds.values():
        own.sort(key=lambda entry: -entry[0])
        rest = own[PROBES:]
        sample = rest[:: 1 + len(rest) // PROBES]
        probed = {file: seconds(file) for _, file in own[:PROBES] + sample}
        per_byte = sum(probed[file] for _, file in sample) / max(1, sum(number for number, _ in sample))
        lengths |= {file: number * per_byte for number, file in rest} | probed
    return lengths
