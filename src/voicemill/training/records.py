"""The files of a training run's folder."""

from voicemill.files import Manifest

FORMAT = 1
CONFIG = "config.yaml"  # ESPnet writes it; it describes MODEL
MODEL = "model.pth"
SNAPSHOT = "snapshot.pth"  # all that a resume needs
ORIGIN = "origin.json"
PROGRESS = "progress.json"  # describes MODEL, and is written after it


class Progress(Manifest):
    """How a model was trained, summed over resumes."""

    format: int = FORMAT
    recipe: str = ""
    run: str  # its folder, relative to the results folder
    continued_from: str | None = None
    steps: int = 0
    utterances: int = 0
    seconds: float = 0
    epochs: int = 0
    batch_size: int = 0
    device: str = ""
    best_step: int = 0  # the step whose weights are in MODEL
    validation_loss: float | None = None  # at that step
    converged: bool = False
