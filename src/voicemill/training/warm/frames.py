"""The corpus as the warm recipe reads it: every frame's sound, beside the base's latent for it."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile as sf
import torch
from scipy.ndimage import uniform_filter1d
from threadpoolctl import threadpool_limits

from voicemill.audio.levels import Samples
from voicemill.files import Manifest, digest, file_digest, remove, whole
from voicemill.progress import still
from voicemill.text.phonemes import sentences, token_ids
from voicemill.training.layout import PARTS, read_rows
from voicemill.training.warm.aligner import Aligner
from voicemill.training.warm.backbone import CHANNELS
from voicemill.training.warm.inputs import INPUTS, read_at, with_places
from voicemill.training.warm.sound import COLUMNS, analyse, is_quiet
from voicemill.training.warm.teacher import Teacher

FORMAT = 1  # of the cached files
# The columns of a frame, after its inputs. A pause that the text does not have has no weight.
SOUND = slice(INPUTS, INPUTS + COLUMNS)
WEIGHT = SOUND.stop
GROUP_CLIPS = 60  # are aligned together, which bounds the memory


class Group(Manifest):
    """Some clips of one speaker, joined in one file, with the held-out ones last."""

    file: Path
    speaker: int  # -1 is the base
    frames: int
    train_frames: int
    # From each clip's first sound to its last: the speaker's frames, and the base's for the same words.
    spoken_frames: int = 1
    base_frames: int = 1

    def read(self) -> Samples:
        return np.load(self.file, mmap_mode="r")


@dataclass(frozen=True)
class _Clip:
    wav: Path
    text: str
    held_out: bool


def write_frames(
    data: Path, not_held_out: Collection[str], teacher: Teacher, folder: Path, threads: int
) -> list[Group]:
    """Only the groups that `folder` lacks are made, and those that are no longer needed are removed."""
    by_speaker = defaultdict(list)
    for part in PARTS:
        wavs, texts, ids = (dict(read_rows(data / part / name)) for name in ("wav.scp", "text", "utt2sid"))
        for key, wav in wavs.items():
            by_speaker[int(ids[key])].append(
                _Clip(Path(wav), texts[key], part == "valid" and key not in not_held_out)
            )
    jobs: list[tuple[int, list[_Clip]]] = []
    for speaker, clips in sorted(by_speaker.items()):
        clips.sort(key=lambda clip: clip.held_out)
        count = -(-len(clips) // GROUP_CLIPS)
        jobs += [(speaker, clips[first::count]) for first in range(count)]
    aligner, done = Aligner(teacher.latents, teacher.sounds), itertools.count(1)

    def make(job: tuple[int, list[_Clip]]) -> Group:
        speaker, clips = job
        parts = (f"{file_digest(clip.wav)} {clip.held_out} {clip.text}" for clip in clips)
        record = folder / f"{digest(str(FORMAT), teacher.digest, str(speaker), *parts)}.json"
        if not (record.exists() and record.with_suffix(".npy").exists()):
            torch.set_num_threads(1)
            _write_group(speaker, clips, teacher, aligner, record.with_suffix(".npy")).save(record)
        still(f"Aligning the clips with their text: {next(done) / len(jobs):.0%}")
        return Group.load(record)

    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1, "blas"):
            groups = [_write_lessons(teacher, folder / "lessons.npy"), *pool.map(make, jobs)]
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
    wanted = {group.file.stem for group in groups}
    for path in list(folder.iterdir()):
        if path.stem not in wanted:
            remove(path)
    return groups


def _write_lessons(teacher: Teacher, file: Path) -> Group:
    inputs = torch.cat([with_places(torch.tensor(latents)) for latents in teacher.latents]).numpy()
    _save(file, [np.column_stack([inputs, np.concatenate(teacher.sounds), np.ones(len(inputs))])])
    return Group(file=file, speaker=-1, frames=len(inputs), train_frames=len(inputs))


def _write_group(speaker: int, clips: list[_Clip], teacher: Teacher, aligner: Aligner, file: Path) -> Group:
    sounds = [analyse(*sf.read(clip.wav, dtype="float32")) for clip in clips]
    inputs = [_read_aloud(clip.text, teacher) for clip in clips]
    paths = aligner.align([own[:, :CHANNELS].numpy() for own in inputs], sounds)
    frames, spoken, base = [], 0, 0
    for own, sound, path in zip(inputs, sounds, paths, strict=True):
        steps, quiet = np.diff(path, prepend=path[0] - 1), is_quiet(sound)
        extra_pause = quiet & (uniform_filter1d((steps == 0).astype(float), 7) > 0.7)
        # Smoothed, as it is in speaking: the networks must not learn from where the path stalls or leaps.
        places = torch.tensor(uniform_filter1d(path.astype(np.float32), 3, mode="nearest"))
        frames.append(np.column_stack([read_at(own, places).numpy(), sound, ~extra_pause]))
        first, last = np.flatnonzero(~quiet)[[0, -1]]
        spoken, base = spoken + int(last - first), base + int(path[last] - path[first])
    _save(file, frames)
    return Group(
        file=file,
        speaker=speaker,
        frames=sum(map(len, frames)),
        train_frames=sum(len(own) for own, clip in zip(frames, clips, strict=True) if not clip.held_out),
        spoken_frames=spoken,
        base_frames=base,
    )


def _read_aloud(text: str, teacher: Teacher) -> torch.Tensor:
    """The inputs for a text, as the base would say it: (T_feats, INPUTS)."""
    backbone, parts = teacher.backbone, []
    for phonemes in sentences(text, teacher.espeak_voice):
        tokens = torch.tensor(token_ids(phonemes, teacher.id_map))
        parts.append(with_places(backbone.latents(*backbone.encode(tokens, 0.0), 0.0)))
    return torch.cat(parts)


def _save(file: Path, frames: Sequence[Samples]) -> None:
    with whole(file) as draft, draft.open("wb") as out:
        np.save(out, np.concatenate(frames).astype(np.float16))


def sound_of(groups: Sequence[Group], most_frames: int = 30_000) -> torch.Tensor:
    """An even sample of the sound that these groups are trained on: (frames, COLUMNS)."""
    stride = 1 + sum(group.train_frames for group in groups) // most_frames
    parts = [group.read()[: group.train_frames : stride, SOUND] for group in groups]
    return torch.tensor(np.concatenate(parts)).float()
