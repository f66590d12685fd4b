"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_PACKAGED = PACKAGE / "workflow_files"

# A wheel carries the Snakefile inside the package; a checkout has it at the top.
WORKFLOW = _PACKAGED if _PACKAGED.is_dir() else PACKAGE.parents[1]
DEFAULT_CONFIG = WORKFLOW / "config" / "config.yaml"
NVIDIA_DEVICE = Path("/dev/nvidiactl")  # there when the machine has a GPU and its driver
RECIPES = WORKFLOW / "config" / "recipes"
