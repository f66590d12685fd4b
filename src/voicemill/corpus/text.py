"""Give the corpus's utterances their final text and phonemes."""

from voicemill.corpus.records import Corpus
from voicemill.text.normalize import normalize
from voicemill.text.phonemes import phonemize


def add_text(corpus: Corpus, spell_numbers: bool) -> Corpus:
    for utterance in corpus.utterances:
        utterance.text = normalize(utterance.clip.text, spell_numbers)
        utterance.phonemes = phonemize(utterance.text)
    return corpus
