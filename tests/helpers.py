import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile as sf
import yaml

from voicemill.config_files import load_settings, merged
from voicemill.corpus.clean import clean_batch
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.inventory import Source
from voicemill.corpus.records import Clip, Quality
from voicemill.corpus.segment import segment_batch
from voicemill.demo.recordings import RATE, episode
from voicemill.files import file_digest

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
# The tests run side by side, and one thread also makes a training run the same every time.
ONE_CORE = "--cores=1"

CONFIG = {
    "select": {"min_seconds": 10, "min_utterances": 4},
    "transcribe": {"model": "openai/whisper-tiny"},
    "train": {"espnet_config": "small.yaml"},
}
REPORT_JOBS = ("report_corpus", "report_voice")
SMALL_WARM = {"tts_conf": {"channels": 128, "blocks": 2}}
ESPNET = {"recipe": "espnet", "max_minutes": 0.02, "batch_size": 2, "espnet_config": "vits.yaml"}
# The real VITS, with few channels.
SMALL_VITS = {
    "tts_conf": {
        "generator_params": {
            "hidden_channels": 16,
            "global_channels": 8,
            "text_encoder_blocks": 1,
            "decoder_channels": 32,
            "decoder_resblock_kernel_sizes": [3],
            "decoder_resblock_dilations": [[1]],
            "posterior_encoder_layers": 2,
            "flow_flows": 2,
            "flow_layers": 1,
            "stochastic_duration_predictor_flows": 2,
        },
        "discriminator_type": "hifigan_multi_period_discriminator",
        "discriminator_params": {
            "periods": [2],
            "discriminator_params": {"channels": 4, "max_downsample_channels": 16},
        },
    }
}


class Project:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results"

    @classmethod
    def create(cls, folder):
        folder.mkdir(exist_ok=True)
        (folder / "config.yaml").write_text(yaml.dump(CONFIG))
        (folder / "small.yaml").write_text(yaml.dump(SMALL_WARM))
        (folder / "vits.yaml").write_text(yaml.dump(SMALL_VITS))
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def configure(self, **changes):
        path = self.folder / "config.yaml"
        path.write_text(yaml.dump(merged(yaml.safe_load(path.read_text()), changes)))

    def call(self, *command, ok=True, **options):
        """Everything that the command printed."""
        result = subprocess.run(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )
        assert (result.returncode == 0) == ok, result.stdout
        assert "Traceback" not in result.stdout, result.stdout
        return result.stdout

    def voicemill(self, *arguments, **options):
        return self.call(BIN / "voicemill", *arguments, **options)

    def run(self, *arguments, **options):
        return self.voicemill("run", ONE_CORE, *arguments, **options)

    @contextmanager
    def training(self, step):
        """A run in a process group of its own, once it has gone on from this step and is well under way."""

        def worked():
            return psutil.Process(process.pid).children(recursive=True)[-1].cpu_times().user

        options = {"cwd": self.folder, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        with subprocess.Popen([BIN / "voicemill", "run", ONE_CORE], **options) as process:
            try:
                assert any(f"from step {step}," in line for line in process.stderr)
                start = worked()
                wait_for(lambda: worked() > start + 0.3)
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def interrupt(self, step):
        """Press Ctrl-C in training that has gone on from this step."""
        with self.training(step) as process:
            os.killpg(process.pid, signal.SIGINT)
            assert "Training stopped at step" in process.stderr.read()

    def snakemake(self, *arguments, **options):
        return self.call(
            BIN / "snakemake", "--snakefile", ROOT / "Snakefile", ONE_CORE, *arguments, **options
        )

    def table(self, name):
        with (self.results / "corpus" / f"{name}.tsv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file, dialect="excel-tab"))

    def json(self, path):
        return json.loads((self.results / path).read_text())

    def mtimes(self, pattern):
        found = {path: path.stat().st_mtime_ns for path in self.results.glob(pattern) if path.is_file()}
        assert found
        return found


def wait_for(condition, seconds=300):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def jobs_run(output):
    """The "rule speaker" of each job in the output of `voicemill run`."""
    return set(re.findall(r"^\[\d+/\d+\] (.+)$", output, re.MULTILINE))


def write_speaker(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, sentences in files.items():
        sf.write(folder / name, episode(sentences), RATE)


def clean(folder, rate=RATE, **changes):
    """Clean all files in a folder as the batch "b"."""
    settings = load_settings(overrides={"clean": changes}).clean
    sources = [Source(path.name, file_digest(path)) for path in sorted(folder.iterdir()) if path.is_file()]
    audio_file = folder / "b" / "audio.flac"
    clean_batch(folder, sources, settings, rate, audio_file).save(audio_file.with_suffix(".json"))
    return CleanedAudio([audio_file])


def candidates(folder, **recordings):
    for name, samples in recordings.items():
        sf.write(folder / f"{name}.wav", samples, RATE, "FLOAT")
    audio = clean(folder)
    return audio, segment_batch(audio, "b", load_settings().segment)


def make_clip(seconds=4.0, **fields):
    quality = Quality(snr_db=45, hum_db=-50, music_db=-60, clipped_share=0, bandwidth_hz=9000)
    pauses = {"pause_before": 0.5, "pause_after": 0.5, "longest_pause": 0}
    return Clip(
        **{"batch": "b", "recording": "a.wav", "start": 0, "end": seconds, "quality": quality}
        | pauses
        | fields
    )


def mix(speech, bed, below_db):
    bed = np.resize(bed, len(speech))
    return (speech + bed / bed.std() * speech.std() * 10 ** (-below_db / 20)).astype(np.float32)


def hiss(seconds=5):
    return np.random.default_rng(0).normal(size=seconds * RATE)


def hum(hz=60):
    times = np.arange(RATE) / RATE
    return sum(np.sin(2 * np.pi * hz * n * times) / n**2 for n in (1, 2, 3))


def music(seconds=12):
    """Chords of half a second."""
    times = np.arange(RATE // 2) / RATE
    chords = 220 * 2 ** (np.random.default_rng(0).choice([0, 3, 7, 10, 12, 15], (2 * seconds, 3)) / 12)
    notes = [
        sum(np.sin(2 * np.pi * hz * n * times) / n for hz in chord for n in (1, 2, 3)) for chord in chords
    ]
    return np.concatenate(notes) / 10


def decibels(samples):
    return 20 * np.log10(np.std(samples))
