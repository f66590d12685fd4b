"""The schema of the settings. Their defaults and descriptions are in config/config.yaml."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

VERSION = 1

Positive = Annotated[float, Field(gt=0)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
ModelName = Annotated[str, Field(min_length=1), AfterValidator(os.path.expanduser)]  # on the hub, or a path
Count = Annotated[int, Field(ge=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


class CleanSettings(Section):
    highpass_hz: Annotated[float, Field(ge=20, le=300)]
    lowpass_hz: Annotated[float, Field(ge=3000, le=12000)]
    loudness_lufs: Annotated[float, Field(ge=-36, le=-14)]
    denoise: bool


class SegmentSettings(Section):
    # VITS trains on crops of 0.4 s, and Whisper hears 30 s at a time.
    min_seconds: Annotated[float, Field(ge=0.5)]
    max_seconds: Annotated[float, Field(ge=2, le=28)]

    @model_validator(mode="after")
    def _leave_room(self) -> Self:
        if self.max_seconds < self.min_seconds + 1:
            raise ValueError("max_seconds must be at least 1 more than min_seconds")
        return self


class Quota(Section):
    """How much of one speaker is wanted, and how much is the least that will do."""

    seconds_per_speaker: Positive | Literal["all"]
    min_seconds: Annotated[float, Field(ge=0)]
    min_utterances: Count

    @property
    def wanted_seconds(self) -> float:
        return float("inf") if self.seconds_per_speaker == "all" else self.seconds_per_speaker

    @property
    def least_seconds(self) -> float:
        return min(self.min_seconds, self.wanted_seconds)


class SelectSettings(Quota):
    count: Count | Literal["all"]
    min_voiced_ratio: Annotated[float, Field(ge=0, le=1)]
    order: Literal["lowest", "highest", "spread"]
    min_f0_hz: Positive | None
    max_f0_hz: Positive | None
    include: list[str]
    exclude: list[str]

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.min_f0_hz and self.max_f0_hz and self.min_f0_hz >= self.max_f0_hz:
            raise ValueError("min_f0_hz must be below max_f0_hz")
        if both := sorted(set(self.include) & set(self.exclude)):
            raise ValueError(f"{', '.join(both)} cannot be in both include and exclude")
        if self.count != "all" and len(set(self.include)) > self.count:
            raise ValueError("include names more speakers than count allows")
        return self

    @property
    def quota(self) -> Quota:
        """The part that per-speaker stages read, so that the other settings rerun none of them."""
        return Quota(**self.model_dump(include=set(Quota.model_fields)))


class DiarizeSettings(Section):
    overlap_model: ModelName | None


class TranscribeSettings(Section):
    model: ModelName


class TextSettings(Section):
    spell_numbers: bool
    pronunciations: dict[str, str]

    @field_validator("pronunciations", mode="before")
    @classmethod
    def _have_words(cls, entries: object) -> object:
        for entry in entries.items() if isinstance(entries, dict) else ():
            if not all(
                isinstance(side, str | int | float) and re.search(r"[^\W_]", str(side)) for side in entry
            ):
                raise ValueError(f"the entry {entry[0]!r} needs words on both sides, as in `Nguyen: win`")
        return entries


class SplitSettings(Section):
    seed: int
    validation_share: Annotated[float, Field(gt=0, le=0.5)]


class TrainSettings(Section):
    recipe: Literal["warm", "espnet"]
    base: ModelName | None
    afresh: bool
    max_minutes: Positive
    batch_size: Count | Literal["auto"]
    processes: Count | Literal["auto"]
    precision: Literal["auto", "float32"]
    espnet_config: UserPath | None


class Vits2Settings(Section):
    vocabulary: UserPath | None


class SlurmSettings(Section):
    send: Literal["train", "all"]
    gpus: Annotated[int, Field(ge=0)]
    gpu_partition: str | None
    cpu_partition: str | None
    account: str | None
    job_minutes: Count


class VastSettings(Section):
    max_dollars: Positive | None
    max_dollars_per_hour: Positive
    min_gpu_gb: Positive
    min_reliability: Annotated[float, Field(ge=0, le=1)]
    verified: bool
    disk_gb: Annotated[float, Field(ge=8)]
    image: Annotated[str, Field(min_length=1)]
    ssh_user: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    snapshot_minutes: Annotated[float, Field(ge=0.01)]
    heartbeat_minutes: Annotated[float, Field(ge=1)]
    boot_minutes: Annotated[float, Field(ge=1)]


class SpeakerSettings(Section):
    """The sections that can differ between speakers."""

    clean: CleanSettings
    segment: SegmentSettings
    transcribe: TranscribeSettings


class Settings(SpeakerSettings):
    version: int
    recordings: UserPath
    mixed: list[str]
    results: UserPath
    corrections: UserPath
    language: Literal["en"]
    sample_rate: Literal[22050, 24000]
    diarize: DiarizeSettings
    select: SelectSettings
    text: TextSettings
    split: SplitSettings
    train: TrainSettings
    vits2: Vits2Settings
    slurm: SlurmSettings
    vast: VastSettings
    speakers: dict[str, SpeakerSettings]

    @property
    def named(self) -> dict[str, list[str]]:
        """The speakers that each key names."""
        select = self.select
        return {
            "speakers": list(self.speakers),
            "select.include": select.include,
            "select.exclude": select.exclude,
        }

    def of(self, speaker: str) -> SpeakerSettings:
        return self.speakers.get(speaker, self)
