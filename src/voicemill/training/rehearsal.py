"""Checking that training works on this machine's device, on made-up data and with no download."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile as sf
import torch

from voicemill.config_files import load_settings, merged
from voicemill.errors import VoicemillError
from voicemill.files import write_text
from voicemill.progress import tell
from voicemill.training import snapshots
from voicemill.training.devices import choose_setup
from voicemill.training.espnet.run import steps_options
from voicemill.training.layout import PARTS
from voicemill.training.recipe import load_recipe
from voicemill.training.records import TASK, Progress, Task
from voicemill.training.state import read_snapshot
from voicemill.training.warm.groups import SOUND, WEIGHT, Group
from voicemill.training.warm.sound import PITCH, VOICED
from voicemill.training.workers import take_steps

RATE = 22050
TOKENS = list("abcdefghij")
CLIPS = 32


def rehearse(seconds: float = 5) -> None:
    """Take both recipes' steps on the best device. From a GPU, resume on the CPU and then go back."""
    for recipe in ("warm", "espnet"):
        with tempfile.TemporaryDirectory() as results:
            task = made_up_task(recipe, Path(results))
            device, before = choose_setup(task).device, Progress(run="")
            legs = (
                [("cpu", 0.01), (device, seconds), ("cpu", 0.01)] if device == "cuda" else [(device, seconds)]
            )
            for leg_device, leg_seconds in legs:
                task.max_seconds = before.seconds + leg_seconds
                task.batch_size = "auto" if leg_device == device else 1
                task.save(task.folder / TASK)
                take_steps(task, torch.get_num_threads(), device=leg_device)
                now = read_snapshot(snapshots.listed(task.folder)[0])["progress"]
                if not now.history or now.history[-1].step <= before.steps:
                    raise VoicemillError(f"No step of {recipe} on {leg_device} had finite losses.")
                speed = (now.utterances - before.utterances) / (now.seconds - before.seconds)
                tell(
                    f"{recipe} works on {now.device} in {now.precision}: to step {now.steps}, "
                    f"with a batch of {now.batch_size}, at {speed:.1f} utterances a second."
                )
                before = now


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
