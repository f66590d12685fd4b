"""Reading and writing the files that stages meet through."""

import hashlib
import json
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from voicemill.drafts import remove as remove
from voicemill.drafts import whole as whole


def write_text(path: Path, text: str) -> None:
    with whole(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest(*parts: str) -> str:
    """A short, stable fingerprint of some strings."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


class Manifest(BaseModel):
    """A record that one stage stores as JSON for the next."""

    model_config = ConfigDict(defer_build=True)  # a job uses few of the kinds

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json(exclude_none=True) + "\n")
