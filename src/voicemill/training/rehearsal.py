"""Checking that training works on this machine's device, on made-up data and with no download."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile as sf
import torch

from voicemill.config_files import load_settings, merged
from voicemill.errors import VoicemillError
from voicemill.files import write_text
from voicemill.paths import NVIDIA_DEVICE
from voicemill.training import snapshots
from voicemill.training.devices import UNUSABLE_GPU
from voicemill.training.espnet.run import steps_options
from voicemill.training.layout import PARTS
from voicemill.training.recipe import load_recipe
from voicemill.training.records import TASK, Progress, Task
from voicemill.training.warm.groups import SOUND, WEIGHT, Group
from voicemill.training.warm.sound import PITCH, VOICED
from voicemill.training.workers import take_steps

RATE = 22050
TOKENS = list("abcdefghij")
CLIPS = 32


def rehearse(seconds: float = 5, changes: Mapping[str, Mapping[str, Any]] | None = None) -> Iterator[str]:
    """Take both recipes' steps on the best device, and say how it went. `changes` are by recipe."""
    if not torch.cuda.is_available() and NVIDIA_DEVICE.exists():
        raise VoicemillError(UNUSABLE_GPU)
    # A run must also move to a GPU and back.
    legs = (
        [("cpu", 0.01), ("cuda", seconds), ("cpu", 0.01)] if torch.cuda.is_available() else [("cpu", seconds)]
    )
    for recipe in ("warm", "espnet"):
        with tempfile.TemporaryDirectory() as results:
            task, before = made_up_task(recipe, Path(results), (changes or {}).get(recipe)), Progress(run="")
            for device, own_seconds in legs:
                task.max_seconds = before.seconds + own_seconds
                task.batch_size = "auto" if own_seconds == seconds else 2
                now = _take_leg(task, device)
                if not now.history or now.history[-1].step <= before.steps:
                    raise VoicemillError(f"No step of {recipe} on {device} had finite losses.")
                speed = (now.utterances - before.utterances) / (now.seconds - before.seconds)
                yield (
                    f"{recipe} works on {now.device} in {now.precision}: to step {now.steps}, "
                    f"with a batch of {now.batch_size}, at {speed:.1f} utterances a second."
                )
                before = now


def _take_leg(task: Task, device: str) -> Progress:
    task.save(task.folder / TASK)
    take_steps(task, torch.get_num_threads(), device=device, log=subprocess.DEVNULL)
    return snapshots.read_snapshot(snapshots.listed(task.folder)[0])["progress"]


def made_up_task(recipe: str, results: Path, changes: Mapping[str, Any] | None = None) -> Task:
    """The real recipe with these changes, and noise as its corpus."""
    settings = load_settings(overrides={"train": {"recipe": recipe}}).train
    random = np.random.default_rng(0)
    options = _frames(results, random) if recipe == "warm" else _clips(results, random)
    options = merged(merged(load_recipe(settings, RATE), options), {"start": None, **(changes or {})})
    return Task(
        results=results, run=Path("run"), recipe=settings.recipe, options=options, files=[], max_seconds=0
    )


def _frames(results: Path, random: np.random.Generator) -> dict[str, Any]:
    groups = []
    for speaker in (-1, 0, 1):
        frames = random.normal(size=(2000, WEIGHT + 1))
        sound = frames[:, SOUND]
        sound[:] = 0.1 * frames[:, : sound.shape[1]] - 3  # something to learn
        sound[:, PITCH] += 8
        sound[:, VOICED], frames[:, WEIGHT] = frames[:, 0] > 0, 1
        group = Group(file=Path(f"{speaker}.f16"), speaker=speaker, frames=2000, train_frames=1800)
        frames.astype("<f2").tofile(results / group.file)
        groups.append(group.model_dump(mode="json"))
    return {
        "token_list": TOKENS,
        "groups": groups,
        "change": 1,
        "new_speakers": [],
        "tts_conf": {"speakers": 2},
    }


def _clips(results: Path, random: np.random.Generator) -> dict[str, Any]:
    for part in PARTS:
        rows: list[dict[str, object]] = []
        for number in range(CLIPS if part == "train" else 1):
            samples, wav = int(random.uniform(2, 6) * RATE), f"{part}{number}.wav"
            sf.write(results / wav, random.normal(0, 0.05, samples), RATE)
            tokens = " ".join(map(str, random.integers(1, len(TOKENS), samples // 800)))
            rows.append({"wav.scp": wav, "token_ids": tokens, "utt2sid": number % 2, "speech_shape": samples})
        for name in rows[0]:
            write_text(results / part / name, "".join(f"{key} {row[name]}\n" for key, row in enumerate(rows)))
    return steps_options(Path(), TOKENS, 2)
