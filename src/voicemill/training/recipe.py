"""The ESPnet options that define a model, and the fingerprint of a training run."""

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
    recipe["tts_conf"]["sampling_rate"] = rate
    extra = []
    if settings.recipe == "espnet":
        recipe["tts_conf"]["mel_loss_params"]["fs"] = rate
        extra = ["generator_first", "freeze_param", "use_tf32"]
    own = read_mapping(settings.espnet_config) if settings.espnet_config else {}
    # Any other option would do nothing here, and yet start a new model.
    allowed = sorted({*recipe, *extra})
    refused = [str(option) for option in own if option not in allowed]
    if settings.recipe == "warm" and isinstance(own.get("tts_conf"), dict):
        refused += [f"tts_conf.{key}" for key in own["tts_conf"] if key not in recipe["tts_conf"]]
    if refused:
        raise VoicemillError(
            f"{settings.espnet_config} cannot set {', '.join(refused)} for the {settings.recipe} recipe. "
            f"It can set {', '.join(allowed)}: see {RECIPES / settings.recipe}.yaml."
        )
    return dict(merged(recipe, own))


def fingerprint(data: Path, results: Path, family: str) -> str:
    """Covers all that the model learns from. The time limit and the batch size can change within a run."""
    files, texts = [data / TOKEN_LIST], []
    for part in PARTS:
        files += [data / part / name for name in ("token_ids", "utt2sid")]
        texts += [text for _, text in read_rows(data / part / "text")]
        files += [results / wav for _, wav in read_rows(data / part / "wav.scp")]
    return digest(family, *map(file_digest, files), *texts)
