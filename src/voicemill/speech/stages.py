"""A voice's model as ONNX graphs that run one after another.

| stage  | takes                                 | gives                                                 |
| encode | a sentence's tokens                   | each one's prior and frames, and the speaker's pace   |
| flow   | any stretch of a sample of that prior | latents                                               |
| tune   | the latents from the sentence's start | those at the speaker's pace, with pitch (warm only)   |
| timbre | any stretch of those frames           | their sound (warm only)                               |
| wave   | any stretch of sound, or of latents   | samples                                               |
"""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import onnxruntime

from voicemill.errors import VoicemillError
from voicemill.speech.cores import usable_cores
from voicemill.speech.folder import LAYOUT, Layout, SourceFilter


class Stages:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        # Each graph has threads of its own, which would spin on while the next graph needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.intra_op.spin_duration_us", "1000")
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # export did it
        options.enable_mem_pattern = False  # it keeps a plan for every length that it has seen
        if not path.is_file():
            raise VoicemillError(f"{path} is missing. Copy the whole voice folder, or export it again.")
        try:
            with ZipFile(path) as archive:
                layout = json.loads(archive.read(LAYOUT))
                self._sessions = {
                    Path(name).stem: onnxruntime.InferenceSession(
                        archive.read(name), options, providers=["CPUExecutionProvider"]
                    )
                    for name in archive.namelist()
                    if name != LAYOUT
                }
            warm = layout.pop("source_filter")
            self.layout = Layout(**layout, source_filter=warm and SourceFilter(**warm))
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise VoicemillError(f"{path} is damaged: {error}") from None
        self._inputs = {name: [own.name for own in run.get_inputs()] for name, run in self._sessions.items()}

    def run(self, stage: str, **inputs: Any) -> list[Any]:
        """Of `inputs`, the stage gets those that this recipe's graph has."""
        feed = {name: np.asarray(inputs[name]) for name in self._inputs[stage]}
        return self._sessions[stage].run(None, feed)
