from voicemill.corpus.corrections import Correction, check_times
from voicemill.corpus.people.naming import find_people
from voicemill.corpus.people.nobody import nobody_found
from voicemill.corpus.people.records import Sounds, Voices
from voicemill.corpus.people.register import RECORD, load_register
from voicemill.corpus.people.shares import write_rttm
from voicemill.corpus.records import CleanedBatch
from voicemill.training.speaker_ids import load_ids
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    table, rttm = job.output
    corrections = [Correction(**row) for row in job.params["corrections"]]
    batches = [CleanedBatch.load(path) for path in job.inputs("audio.json")]
    cleaned = [own for batch in batches for own in batch.recordings]
    check_times(corrections, {own.name: own.length / job.params["rate"] for own in cleaned})
    voices = [voice for path in job.inputs("voices.json") for voice in Voices.load(path).voices]
    voices.sort(key=lambda voice: voice.recording)
    folders = {name: own.sounds for name, own in job.by_speaker("sounds.json", Sounds).items()}
    register = load_register(job.results)
    used = [*load_ids(job.results), *(name for names in job.params["named"].values() for name in names)]
    people = find_people(voices, folders, corrections, register, used)
    if not folders and not people.speakers:
        raise nobody_found(job.recordings, batches)
    register.save(job.results / RECORD)
    write_rttm(voices, people, rttm)
    people.save(table)
