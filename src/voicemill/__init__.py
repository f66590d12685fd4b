"""From long, messy recordings to a multi-speaker text-to-speech voice."""

import os
from typing import TYPE_CHECKING, Any

from voicemill.errors import VoicemillError

if TYPE_CHECKING:
    from voicemill.speech.voice import Voice

__all__ = ["Voice", "VoicemillError"]

# ONNX Runtime would give this machine an id, and report each use to Microsoft. It reads this as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    # Every job imports this package, and most have no use for the speech runtime.
    if name == "Voice":
        from voicemill.speech.voice import Voice

        return Voice
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
