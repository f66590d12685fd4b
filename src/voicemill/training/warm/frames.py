"""The corpus as the warm recipe reads it: every frame's sound, beside the base's latent for it."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile as sf
import torch
from scipy.ndimage import uniform_filter1d
from threadpoolctl import threadpool_limits

from voicemill.audio.levels import Samples
from voicemill.files import digest, remove, whole
from voicemill.progress import still
from voicemill.text.phonemes import sentences, token_ids
from voicemill.training.devices import has_bfloat16
from voicemill.training.layout import Clip
from voicemill.training.warm.aligner import Aligner
from voicemill.training.warm.backbone import CHANNELS
from voicemill.training.warm.groups import Group
from voicemill.training.warm.inputs import read_at, with_places
from voicemill.training.warm.sound import analyse, is_quiet
from voicemill.training.warm.teacher import Teacher

FORMAT = 1  # of the cached files
GROUP_CLIPS = 60  # are aligned together, which bounds the memory


def write_frames(
    clips: Sequence[Clip], not_held_out: Collection[str], teacher: Teacher, folder: Path, threads: int
) -> list[Group]:
    """Only the groups that `folder` lacks are made, and those that are no longer needed are removed."""
    by_speaker = defaultdict(list)
    for clip in clips:
        by_speaker[clip.speaker].append(replace(clip, part="train") if clip.key in not_held_out else clip)
    jobs: list[list[Clip]] = []
    for _, own in sorted(by_speaker.items()):
        own.sort(key=lambda clip: clip.part == "valid")
        count = -(-len(own) // GROUP_CLIPS)
        jobs += [own[first::count] for first in range(count)]
    aligner, done = cache(lambda: Aligner(teacher.latents, teacher.sounds)), itertools.count()

    def make(clips: list[Clip]) -> Group:
        """With no clips, the base's lessons."""
        parts = (f"{clip.audio} {clip.speaker} {clip.part} {clip.text}" for clip in clips)
        file = folder / f"{digest(str(FORMAT), teacher.digest, *parts)}.f16"
        record = file.with_suffix(".json")
        if not (record.exists() and file.exists()):
            torch.set_num_threads(1)
            (_write_group(clips, teacher, aligner(), file) if clips else _write_lessons(teacher, file)).save(
                record
            )
        still(f"Aligning the clips with their text: {next(done) / len(jobs):.0%}")
        return Group.load(record)

    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1, "blas"):
            groups = list(pool.map(make, [[], *jobs]))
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


def _write_group(clips: list[Clip], teacher: Teacher, aligner: Aligner, file: Path) -> Group:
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
        speaker=clips[0].speaker,
        frames=sum(map(len, frames)),
        train_frames=sum(len(own) for own, clip in zip(frames, clips, strict=True) if clip.part == "train"),
        spoken_frames=spoken,
        base_frames=base,
    )


def _read_aloud(text: str, teacher: Teacher) -> torch.Tensor:
    """The inputs for a text, as the base would say it: (T_feats, INPUTS)."""
    backbone, parts = teacher.backbone, []
    for phonemes in sentences(text, teacher.espeak_voice):
        tokens = torch.tensor(token_ids(phonemes, teacher.id_map))
        prior, durations = backbone.encode(tokens, 0.0)
        # That moves the latents by a hundredth, where training adds a fifth of noise.
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16("cpu")):
            latents = backbone.latents(prior, durations, 0.0)
        parts.append(with_places(latents.float()))
    return torch.cat(parts)


def _save(file: Path, frames: Sequence[Samples]) -> None:
    with whole(file) as draft:
        np.concatenate(frames).astype("<f2").tofile(draft)
