"""Where the workflow's own files and the per-user cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_PACKAGED = _PACKAGE / "workflow_files"

# A wheel carries the Snakefile inside the package; a checkout has it at the top.
WORKFLOW = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1]
DEFAULT_CONFIG = WORKFLOW / "config" / "config.yaml"
NVIDIA_DEVICE = Path("/dev/nvidiactl")  # there when the machine has a GPU and its driver
RECIPES = WORKFLOW / "config" / "recipes"


def cache_folder() -> Path:
    """Converted models, shared by all of a user's projects."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "voicemill"
