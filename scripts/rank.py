from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.corrections import Correction, check_times, without_skipped
from voicemill.corpus.duplicates import without_copies
from voicemill.corpus.people.records import Part, Voices
from voicemill.corpus.people.shares import share_of, voiceprints_of
from voicemill.corpus.rank import rank
from voicemill.corpus.records import Clips
from voicemill.workflow.job import Job
from voicemill.workflow.listening import listener_of


def main(job: Job) -> None:
    audio = CleanedAudio(job.inputs("audio.flac"))
    skips = [Correction(**row) for row in job.params["skips"]]
    check_times(skips, audio.lengths)
    parts = [Part(**part) for part in job.params["parts"]]
    mixed = {path.parent: Voices.load(path).voices for path in job.inputs("voices.json")}
    batches = []
    for path in job.inputs("clips.json"):
        batch = Clips.load(path)
        batches.append(without_skipped(share_of(batch, parts) if path.parent in mixed else batch, skips))
    found = voiceprints_of((voice for voices in mixed.values() for voice in voices), parts)
    listener = listener_of(job, audio)
    rank([without_copies(batches, audio)], listener, Quota(**job.params["quota"]), found).save(job.output[0])
