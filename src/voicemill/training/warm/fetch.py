"""Fetching the warm recipe's base: a Piper voice, or an earlier voice and the Piper voice under it."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError

from voicemill.cache import cache_folder, cached
from voicemill.errors import check_format
from voicemill.files import digest, file_digest, read_json, whole
from voicemill.piper_hub import NAME, download_card, download_voice
from voicemill.speech.folder import CONFIG, FORMAT, MODEL, WEIGHTS
from voicemill.training.base import DEFAULT_BASE, PIPER, RECORD, START, Base, Credit, unfit
from voicemill.training.layout import HOP
from voicemill.training.start import read_weights
from voicemill.training.warm.teacher import Teacher

# What these voices' model cards say, for when the card itself cannot be had.
LICENCES = {DEFAULT_BASE: "public domain", "en_US-ljspeech-medium": "public domain"}
TEACHER = "teacher-1-{}.pth"


def fetch_base(base: str, target: Path) -> None:
    path = Path(base)
    with whole(target) as draft:
        draft.mkdir()
        if path.is_dir():
            record = _fetch_voice_folder(path, draft)
        elif path.name == MODEL and path.with_name(WEIGHTS).exists():
            record = _fetch_voice_folder(path.parent, draft)
        else:
            credit = _fetch_piper(base)
            record = Base(credit=credit, digest=credit.digest)
        shutil.copyfile(cache_folder() / TEACHER.format(record.credit.digest), draft / PIPER)
        record.save(draft / RECORD)


def _fetch_piper(base: str) -> Credit:
    """Leaves the voice in the cache, as a teacher."""
    if Path(base).exists():
        model, name, card_file = Path(base), Path(base).stem, Path(base).with_name("MODEL_CARD")
        card = card_file.read_text("utf-8", "replace") if card_file.is_file() else ""
    else:
        model, name, card = download_voice(base), base, download_card(base)
    config = _piper_config(base, model.with_name(f"{model.name}.json"))
    key = digest(file_digest(model), json.dumps([config["espeak"], config["phoneme_id_map"]], sort_keys=True))

    def convert(target: Path) -> None:
        try:
            Teacher.of_voice(onnx.load(model, "protobuf", load_external_data=False), config, key).save(target)
        except DecodeError:
            raise unfit(base, "it is not an ONNX model") from None
        except ValueError as error:
            raise unfit(base, f"it is not a VITS as Piper exports it: {error}") from None

    cached(TEACHER.format(key), convert)
    stated = re.search(r"^\W*licen[sc]e:\s*(\S.*)$", card, re.IGNORECASE | re.MULTILINE)
    licence = stated[1].strip() if stated else LICENCES.get(name, "not known: no model card states it")
    return Credit(name=name, digest=key, licence=licence, model_card=card)


def _piper_config(base: str, path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise unfit(base, f"Piper's config for it, {path.name}, is not beside it")
    try:
        config = dict(read_json(path))
        voice, rate = config["espeak"]["voice"], int(config["audio"]["sample_rate"])
        faults = {
            "it is Voicemill's, but not a whole folder of the warm recipe": "voicemill" in config,
            f"it speaks {voice}, not English": not re.match(r"en\b", voice),
            "it does not read eSpeak's phonemes": config.get("phoneme_type", "espeak") != "espeak",
            "it has several speakers, and the base must have one": config["num_speakers"] > 1,
            f"it speaks at {rate} Hz; take a medium or high voice, at 22050 Hz": rate != 22050,
            f"its frames are not of {HOP} samples": config.get("hop_length", HOP) != HOP,
            "its phonemes lack Piper's marks": not set("^_$ ?,") <= set(config["phoneme_id_map"]),
        }
    except (ValueError, KeyError, TypeError) as error:
        raise unfit(base, f"{path.name} is not a Piper voice's config ({error!r})") from None
    if reasons := [reason for reason, holds in faults.items() if holds]:
        raise unfit(base, reasons[0])
    return config


def _fetch_voice_folder(folder: Path, target: Path) -> Base:
    if not (folder / WEIGHTS).is_file():
        raise unfit(folder, f"it has no {WEIGHTS}, which a voice folder of the warm recipe has")
    try:
        config = read_json(folder / CONFIG)
        check_format(config["voicemill"]["format"], FORMAT, folder / CONFIG)
        credit, speakers = Credit(**config["voicemill"]["base"]), config["speaker_id_map"]
        torch.save(read_weights(folder / WEIGHTS), target / START)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise unfit(folder, f"it is damaged ({error})") from None
    if not (cache_folder() / TEACHER.format(credit.digest)).exists() and not (
        NAME.fullmatch(credit.name) and _fetch_piper(credit.name).digest == credit.digest
    ):
        raise unfit(
            folder,
            f"it was made from the Piper voice {credit.name}, which the hub does not have. Set train.base to "
            "that voice's file and run `voicemill run fetch_base` first",
        )
    return Base(credit=credit, digest=digest(credit.digest, file_digest(folder / WEIGHTS)), speakers=speakers)
