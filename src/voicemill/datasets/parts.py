"""The training, validation and test parts of an exported corpus."""

from collections.abc import Sequence

from voicemill.config import SplitSettings
from voicemill.corpus.records import Utterance
from voicemill.files import digest
from voicemill.training.data_folder import split


def three_parts(utterances: Sequence[Utterance], settings: SplitSettings) -> list[list[Utterance]]:
    """Training, validation and test clips, each shuffled. A speaker needs three clips to be in all three."""
    train, valid = split(utterances, settings)
    can_spare = len(train) > len({utterance.speaker for utterance in train})
    train, test = split(train, settings) if can_spare else (train, [])
    return [
        sorted(part, key=lambda utterance: digest("order", str(settings.seed), utterance.id))
        for part in (train, valid, test)
    ]
