from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.dump import dump_wavs
from voicemill.corpus.records import Clips
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    folder, manifest = job.output
    clips, audio = Clips.load(job.only("transcript.json")).clips, CleanedAudio(job.inputs("audio.flac"))
    dump_wavs(job.params["speaker"], clips, audio, folder, job.results).save(manifest)
