"""The ESPnet options that define a model."""

from typing import Any

from voicemill.config import TrainSettings
from voicemill.config_files import merged
from voicemill.errors import VoicemillError
from voicemill.paths import RECIPES
from voicemill.yaml_files import read_mapping


def load_recipe(settings: TrainSettings, rate: int) -> dict[str, Any]:
    recipe = read_mapping(RECIPES / f"{settings.recipe}.yaml")
    recipe["tts_conf"]["sampling_rate"] = rate
    extra = []
    if settings.recipe == "espnet":
        recipe["tts_conf"]["mel_loss_params"]["fs"] = rate
        extra = ["generator_first", "freeze_param"]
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
