"""From long, messy recordings to a multi-speaker text-to-speech voice."""

from typing import TYPE_CHECKING, Any

from voicemill.errors import VoicemillError

if TYPE_CHECKING:
    from voicemill.speech.voice import Voice

__all__ = ["Voice", "VoicemillError"]


def __getattr__(name: str) -> Any:
    # Every job imports this package, and most have no use for the speech runtime.
    if name == "Voice":
        from voicemill.speech.voice import Voice

        return Voice
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
