"""An ESPnet checkpoint as the base of the espnet recipe."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import yaml

from voicemill.files import file_digest, whole
from voicemill.text.phonemes import token_list
from voicemill.training.base import RECORD, START, Base, Credit, unfit
from voicemill.training.espnet.task import SPEAKER_TABLE, VITSTask
from voicemill.training.records import CONFIG
from voicemill.training.start import read_weights

TOKEN_TABLE = "tts.generator.text_encoder.emb.weight"


def fetch_checkpoint(source: Path, recipe: Mapping[str, Any], target: Path) -> None:
    """Keep the weights that fit the recipe. The others, if they can be learned anew, are left out."""
    try:
        stored = read_weights(source)
    except ValueError as error:
        raise unfit(source, error) from None
    stored = stored.get("model", stored)  # a checkpoint.pth holds the optimisers too
    config = _config_beside(source)
    rate = recipe["tts_conf"]["sampling_rate"]
    if (found := config.get("tts_conf", {}).get("sampling_rate", rate)) != rate:
        raise unfit(source, f"it speaks at {found} Hz, and sample_rate is {rate}")

    weights = {}
    for name, blank in VITSTask.blank_model(recipe, token_list()).state_dict().items():
        fits = getattr(stored.get(name), "shape", None) == blank.shape
        if name == TOKEN_TABLE:
            fits &= config.get("token_list") == token_list()
        elif not fits and name.startswith("tts.generator.") and not _is_for_speakers(name):
            raise unfit(
                source,
                f"it is not a VITS of the recipe's sizes, as its {name} is missing or of another shape. "
                "train.espnet_config can set the sizes",
            )
        if fits and name != SPEAKER_TABLE:
            weights[name] = stored[name]
    digest = file_digest(source)
    with whole(target) as draft:
        draft.mkdir()
        torch.save(weights, draft / START)
        credit = Credit(name=source.name, digest=digest, licence="not known")
        Base(credit=credit, digest=f"{digest}-{TOKEN_TABLE in weights}").save(draft / RECORD)


def _is_for_speakers(name: str) -> bool:
    """A checkpoint of one speaker has none of these."""
    return any(part in name for part in ("global_emb", "global_conv", "conv1x1_glo"))


def _config_beside(source: Path) -> dict[str, Any]:
    path = source.with_name(CONFIG)
    try:
        return dict(yaml.safe_load(path.read_bytes())) if path.exists() else {}
    except (yaml.YAMLError, TypeError, ValueError):
        raise unfit(source, f"{path} is not an ESPnet config") from None
