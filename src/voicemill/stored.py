"""Records that outlast a run, and so may meet another release."""

from pathlib import Path
from typing import Any, ClassVar, Self

from voicemill.errors import VoicemillError, check_format
from voicemill.files import Manifest, read_json


class Stored(Manifest):
    """The default of `format` is the newest version that the code knows."""

    IF_DAMAGED: ClassVar[str] = "Restore it, or remove it."

    format: int = 1

    @classmethod
    def load(cls, path: Path, **given: Any) -> Self:
        """`given` are fields that the file does not hold."""
        try:
            fields = {"format": 1, **read_json(path)}
            check_format(fields["format"], cls.model_fields["format"].default, path)
            return cls.model_validate(fields | given)
        except (TypeError, ValueError):
            raise VoicemillError(f"{path} is damaged. {cls.IF_DAMAGED}") from None
