"""One project's settings, recordings and paths, as the rules ask for them. Light to import."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from voicemill.config import Settings, SpeakerSettings
from voicemill.config_files import load_settings
from voicemill.corpus.given import Given
from voicemill.corpus.inventory import MIXED, Inventory, Source, slug
from voicemill.corpus.layouts.listing import ReadyClip
from voicemill.errors import VoicemillError, some
from voicemill.paths import NVIDIA_DEVICE
from voicemill.training.base import base_of
from voicemill.training.recipe import load_recipe
from voicemill.workflow.corrections import Corrections
from voicemill.workflow.model_keys import model_key
from voicemill.workflow.results_folder import check_results
from voicemill.workflow.speakers import MIXED_FOLDER, TABLE, Speakers

NUMBERS_ARE_LOST = (
    " Without found_speakers.json, the numbers are given anew. Take that one out of the config, and name or "
    "exclude the person in the report, which lasts."
)


def project_settings(config_files: Iterable[Path], overrides: Mapping[str, Any] | None = None) -> Settings:
    """./config.yaml if it is there, then the given files, then the overrides."""
    local = Path("config.yaml")
    files = {path.resolve(): path for path in [*([local] if local.exists() else []), *config_files]}
    return load_settings(files.values(), overrides)


def as_json(function: Callable[[Any], Mapping[str, Any]]) -> Callable[[Any], str]:
    """A rule's parameters as one argument. A change to any of them makes the rule's outputs stale."""
    return lambda wildcards: json.dumps(function(wildcards), default=to_jsonable_python, sort_keys=True)


class Project:
    def __init__(
        self,
        settings: Settings,
        is_preview: Callable[[], bool],
        before_run: Callable[[], None],
    ) -> None:
        self.settings, self.is_preview, self._before_run = settings, is_preview, before_run
        self.results = results = settings.results
        self.work = results / "work"
        self.corpus_file = self.work / "corpus.json"
        self.inventory = Inventory(settings.recordings, settings.mixed)
        check_results(results, self.inventory.places)
        self.speakers = Speakers(self.inventory, self.work / TABLE)
        self.corrections = Corrections(settings, self.inventory, self.speakers)
        self.recipe = load_recipe(settings.train, settings.sample_rate)
        self.base = base_of(settings.train, results)
        if not self.inventory.mixed:  # or else once the speakers have been found
            self.check_names()

    @property
    def names(self) -> dict[str, str]:
        return self.speakers.names

    def check_names(self) -> None:
        settings = self.settings
        for key, names in settings.named.items():
            for name in names:
                self.require(name, f"{key} in the config", NUMBERS_ARE_LOST)
        for name, own in settings.speakers.items():
            if name not in self.inventory.speakers and (own.clean, own.segment) != (
                settings.clean,
                settings.segment,
            ):
                raise VoicemillError(
                    f"speakers: {name} shares recordings with others, so only `transcribe` can differ."
                )

    def require(self, speaker: str, source: str, about_numbers: str = "") -> None:
        if speaker not in self.names.values():
            if now := self.speakers.renamed.get(speaker):
                raise VoicemillError(f"{source} names {speaker!r}, who is now called {now!r}. Use that name.")
            advice = about_numbers if re.fullmatch(r"voice\d+", speaker) and self.inventory.mixed else ""
            found = " and was not found there" if self.inventory.mixed else ""
            raise VoicemillError(
                f"{source} names {speaker!r}, who has no folder or row in {self.settings.recordings}{found}. "
                f"The speakers are: {some(self.names.values(), 100)}.{advice}"
            )

    @cached_property
    def batches(self) -> dict[str, dict[str, list[Source]]]:
        """By speaker's folder name or MIXED_FOLDER, then by batch."""
        if not self.is_preview():  # this is the first thing that building the DAG asks for
            self._before_run()
        by_name = self.inventory.batches(self.work / "digests.json", self.is_preview())
        return {
            folder: by_name[name] for folder, name in {**self.speakers.folders, MIXED_FOLDER: MIXED}.items()
        }

    def own(self, folder: str) -> SpeakerSettings:
        return self.settings if folder == MIXED_FOLDER else self.settings.of(self.names[folder])

    def sources(self, folder: str) -> list[Source]:
        """The recordings in which a speaker is heard."""
        parts = {part.recording for part in self.speakers.found(folder).parts}
        mixed = (
            source for batch in self._mixed_batches(folder) for source in self.batches[MIXED_FOLDER][batch]
        )
        filed = (source for batch in self.batches.get(folder, {}).values() for source in batch)
        return [*filed, *(source for source in mixed if source.name in parts)]

    def given(self, folder: str) -> list[Given]:
        labels = {self.names[folder], *(part.label for part in self.speakers.found(folder).parts)}
        return self.inventory.given((source.path for source in self.sources(folder)), labels)

    def ready(self, folder: str, batch: str) -> dict[str, list[ReadyClip]]:
        return self.inventory.ready(source.path for source in self.batches[folder][batch])

    def _mixed_batches(self, folder: str) -> list[str]:
        # In a dry run the table can be older than the recordings.
        return sorted(
            {part.batch for part in self.speakers.found(folder).parts} & set(self.batches[MIXED_FOLDER])
        )

    def _files(self, folder: str, batches: Iterable[str], names: Iterable[str]) -> list[Path]:
        return [self.work / "recordings" / folder / batch / name for name in names for batch in batches]

    def folder_files(self, folder: str, *names: str) -> list[Path]:
        """Files of the batches of a speaker's own folder, or of MIXED_FOLDER."""
        return self._files(folder, self.batches.get(folder, ()), names)

    def mixed_files(self, folder: str, *names: str) -> list[Path]:
        """Files of the mixed batches in which a speaker was found."""
        return self._files(MIXED_FOLDER, self._mixed_batches(folder), names)

    def batch_files(self, folder: str, *names: str) -> list[Path]:
        return self.folder_files(folder, *names) + self.mixed_files(folder, *names)

    def cleaned(self, wildcards: Any) -> list[Path]:
        return self.batch_files(wildcards.speaker, "audio.flac", "audio.json")

    def speaker_files(self, name: str, speakers: Iterable[str] | None = None) -> list[Path]:
        folders = self.names if speakers is None else map(slug, speakers)
        return [self.work / "speakers" / folder / name for folder in folders]

    def transcripts(self, speakers: Iterable[str]) -> list[Path]:
        """Only a speaker whose clips have corrections goes through the rule `correct`."""
        return [
            self.work
            / ("corrected" if self.corrections.of_clips(own) else "speakers")
            / own
            / "transcript.json"
            for own in map(slug, speakers)
        ]

    def intermediates(self, wildcards: Any) -> list[Path]:
        """All that is made for every recording."""
        names = ("audio.flac", "audio.json", "clips.json")
        per_batch = [path for folder in self.batches for path in self.folder_files(folder, *names)]
        return per_batch + self.folder_files(MIXED_FOLDER, "voices.json")

    @cached_property
    def whisper_models(self) -> dict[str, str]:
        """The key that each model has in the results."""
        everyone = [self.settings, *self.settings.speakers.values()]
        return {model: model_key(model) for model in {own.transcribe.model for own in everyone}}

    def whisper_model(self, key: str) -> str:
        return min(model for model, own in self.whisper_models.items() if own == key)

    def whisper(self, wildcards: Any) -> Path:
        settings = self.own(wildcards.speaker) if wildcards else self.settings
        return self.work / "whisper" / self.whisper_models[settings.transcribe.model]

    def overlap_params(self) -> dict[str, Any]:
        model = self.settings.diarize.overlap_model
        return {"model": model, "content": model and model_key(model)}

    def base_params(self) -> dict[str, Any]:
        """Only the espnet recipe's sizes bear on what is taken from a base."""
        recipe = self.recipe if self.settings.train.recipe == "espnet" else None
        return {"base": self.base, "content": self.base and model_key(self.base), "espnet_recipe": recipe}

    def transcribe_threads(self, cores: int) -> int:
        """One thread a job is the most efficient, but idle cores are not, and a GPU holds few models."""
        count = self.settings.select.count
        jobs = len(self.names) if count == "all" else min(count, len(self.names))
        return max(1, cores // min(max(1, jobs), 2 if NVIDIA_DEVICE.exists() else 16))
