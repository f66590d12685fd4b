"""Give the corpus's utterances their final text and phonemes."""

from voicemill.config import TextSettings
from voicemill.corpus.records import Corpus
from voicemill.text.normalize import is_speakable, normalize, pronounce
from voicemill.text.phonemes import phonemize
from voicemill.text.pronunciations import Dictionary


def add_text(corpus: Corpus, settings: TextSettings) -> Corpus:
    dictionary = Dictionary(settings.pronunciations)
    for utterance in corpus.utterances:
        utterance.text = normalize(utterance.clip.text, settings.spell_numbers)
        words = pronounce(utterance.clip.text, settings.spell_numbers, dictionary)
        utterance.respelled = words if words != utterance.text and is_speakable(words) else None
        utterance.phonemes = phonemize(utterance.spoken)
    return corpus
