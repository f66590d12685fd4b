"""The ESPnet options that define a model, and the fingerprint of a training run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voicemill.config import TrainSettings
from voicemill.config_files import merged
from voicemill.errors import VoicemillError
from voicemill.files import digest, file_digest
from voicemill.paths import RECIPES
from voicemill.training.layout import PARTS, TOKEN_LIST, read_rows
from voicemill.yaml_files import read_mapping


def load_recipe(settings: TrainSettings, rate: int) -> dict[str, Any]:
    recipe = read_mapping(RECIPES / f"{settings.recipe}.yaml")
    recipe = merged(recipe, {"tts_conf": {"sampling_rate": rate, "mel_loss_params": {"fs": rate}}})
    own = read_mapping(settings.espnet_config) if settings.espnet_config else {}
    # Any other option would do nothing here, and yet start a new model.
    allowed = sorted({*recipe, "generator_first", "freeze_param", "use_tf32"})
    if refused := [str(option) for option in own if option not in allowed]:
        raise VoicemillError(
            f"{settings.espnet_config} cannot set {', '.join(refused)}. It can set {', '.join(allowed)}."
        )
    return dict(merged(recipe, own))


def fingerprint(data: Path, results: Path, recipe: Mapping[str, Any]) -> str:
    """Covers all that the model learns from. The time limit and the batch size can change within a run."""
    files = [data / TOKEN_LIST]
    for part in PARTS:
        files += [data / part / name for name in ("token_ids", "utt2sid")]
        files += [results / wav for _, wav in read_rows(data / part / "wav.scp")]
    return digest(json.dumps(recipe, sort_keys=True), *map(file_digest, files))
