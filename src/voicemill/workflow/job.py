"""What a script knows of its job."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voicemill.files import Manifest


@dataclass(frozen=True)
class Job:
    recordings: Path
    results: Path
    threads: int
    input: list[Path]
    output: list[Path]
    params: dict[str, Any]

    def inputs(self, name: str) -> list[Path]:
        """The inputs with this file name."""
        return [path for path in self.input if path.name == name]

    def only(self, name: str) -> Path:
        (path,) = self.inputs(name)
        return path

    def by_speaker[M: Manifest](self, name: str, kind: type[M]) -> dict[str, M]:
        """Per-speaker inputs, loaded. The parameter `speakers` has the name for each speaker's folder."""
        return {self.params["speakers"][path.parent.name]: kind.load(path) for path in self.inputs(name)}
