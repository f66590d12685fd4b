"""ESPnet's data folders for training and validation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from voicemill.config import SplitSettings
from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Utterance
from voicemill.errors import VoicemillError
from voicemill.files import digest, write_text
from voicemill.text.phonemes import token_ids, token_list
from voicemill.text.repeats import word_runs
from voicemill.training.layout import PARTS, TOKEN_LIST


def split(
    utterances: Sequence[Utterance], settings: SplitSettings
) -> tuple[list[Utterance], list[Utterance]]:
    """Training and validation clips. Every speaker is trained on, and none's split depends on another's."""
    by_speaker = defaultdict(list)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    train, valid = [], []
    for own in by_speaker.values():
        # Words that are also in another clip would leak from training into validation, so they come last.
        runs = Counter(run for utterance in own for run in set(word_runs(utterance.text)))
        repeated = {u.id for u in own if fmean(runs[run] > 1 for run in word_runs(u.text)) > 0.3}
        own.sort(key=lambda utterance: (utterance.id in repeated, digest(str(settings.seed), utterance.id)))
        held_out = min(len(own) - 1, max(1, round(settings.validation_share * len(own))))
        valid += own[:held_out]
        train += own[held_out:]
    if not valid:
        raise VoicemillError("No selected speaker has two clips, so none can be held out. Add recordings.")
    return train, valid


def write_data_folder(
    utterances: Sequence[Utterance], ids: Mapping[str, int], settings: SplitSettings, folder: Path
) -> None:
    for name, part in zip(PARTS, split(utterances, settings), strict=True):
        files: dict[str, dict[str, object]] = defaultdict(dict)
        keys = defaultdict(list)
        for utterance in sorted(part, key=lambda utterance: utterance.id):
            key, tokens = utterance.id, token_ids(utterance.phonemes)
            files["wav.scp"][key] = utterance.wav
            files["text"][key] = utterance.spoken
            files["token_ids"][key] = " ".join(map(str, tokens))
            files["utt2spk"][key] = slug(utterance.speaker)
            files["utt2sid"][key] = ids[utterance.speaker]
            files["speech_shape"][key] = utterance.samples
            files["text_shape"][key] = len(tokens)
            keys[slug(utterance.speaker)].append(key)
        files["spk2utt"] = {speaker: " ".join(own) for speaker, own in sorted(keys.items())}
        for file, rows in files.items():
            write_text(folder / name / file, "".join(f"{key} {value}\n" for key, value in rows.items()))
    write_text(folder / TOKEN_LIST, "".join(f"{token}\n" for token in token_list()))
