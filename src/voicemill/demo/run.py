"""The demo: make recordings, run the workflow, and speak as each speaker."""

import subprocess
import sys
from pathlib import Path

from voicemill.demo.recordings import make_recordings
from voicemill.files import write_text
from voicemill.speech.formats import write_audio
from voicemill.speech.voice import Voice
from voicemill.workflow.launch import snakemake_command

CONFIG = """\
transcribe: {model: openai/whisper-base}
train: {max_minutes: 5}
"""


def run_demo(folder: Path) -> None:
    if not (folder / "recordings").exists():
        print(f"Making recordings in {folder / 'recordings'}", flush=True)
        make_recordings(folder / "recordings")
    if not (folder / "config.yaml").exists():
        write_text(folder / "config.yaml", CONFIG)
    command, environment = snakemake_command([])
    if status := subprocess.run(command, env=environment, cwd=folder).returncode:
        sys.exit(status)
    voice = Voice.load(folder / "results" / "voice")
    for speaker in voice.speakers:
        path = folder / f"{speaker}.wav"
        write_audio(
            path, voice.stream("Hello. This voice was made by Voicemill.", speaker), voice.sample_rate
        )
        print(f"Wrote {path}")
