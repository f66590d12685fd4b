"""The closing summary of a run."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Container
from pathlib import Path
from statistics import fmean

from voicemill.corpus.flaws import remark
from voicemill.corpus.people.nobody import ONE_PERSON
from voicemill.corpus.records import Corpus
from voicemill.corpus.transcripts.notes import summary_lines
from voicemill.errors import count, some
from voicemill.evaluation.records import Evaluation
from voicemill.remote.cap_note import was_cut_short
from voicemill.training.records import Progress
from voicemill.training.speaker_ids import load_ids
from voicemill.workflow.project import Project
from voicemill.workflow.results_folder import EXPORTS


def summarize(project: Project, corpus: Corpus, rules: Container[str]) -> str:
    """`rules` are those that the run's targets depend on."""
    lines = _corpus_lines(project, corpus)
    if exports := [project.results / name for name in EXPORTS if name.rstrip("/") in rules]:
        lines.append(f"Exported: {some(exports)}.")
    if with_report := "report_corpus" in rules:
        lines.append(f"Report: {(project.results / 'report.html').absolute().as_uri()}")
    voice = project.results / "voice"
    if "evaluate" not in rules:
        if exports:
            return "\n".join(lines)
        look = "check the clips in it" if with_report else "run the target report, to check the clips"
        return "\n".join([*lines, f"Next: {look}. Then run again without a target, to train the voice."])
    training = Progress.load(voice / "training.json")
    lines.append(
        f"Voice: {voice}, after {count(training.steps, 'step')} in {training.seconds / 60:.1f} minutes "
        f"on {training.device}. Its checkpoint is in {project.results / training.run}."
    )
    if training.continued_from:
        lines.append("  It went on from an earlier model. train.afresh: true starts from the base instead.")
    if training.converged:
        lines.append(
            f"  It was best at step {training.best_step}. More speech would help it; more time would not."
        )
    elif was_cut_short(project.results, training.run, training.steps):
        lines.append("  It reached vast.max_dollars, and may still improve. Raise the cap to go on.")
    elif project.base:
        limit = "its share of train.max_minutes" if training.continued_from else "train.max_minutes"
        lines.append(f"  It reached {limit}, and may still improve. Raise the limit to go on.")
    else:
        lines.append("  From scratch, VITS needs hours on a GPU to speak. Raise train.max_minutes to go on.")
    runs = (run for run in project.results.glob("training/*") if any(run.rglob("*.pth")))
    if older := sorted(str(run) for run in runs if run.name != Path(training.run).name):
        lines.append(f"  Models of other corpora or recipes are kept until you remove them: {some(older, 3)}")
    if (record := project.work / "evaluation.json").exists():
        lines += _evaluation_lines(Evaluation.load(record), project.results / "evaluation")
    speaker = shlex.quote(next(verdict.speaker for verdict in corpus.verdicts if verdict.selected))
    options = f"--voice {shlex.quote(str(voice))} --speaker={speaker} -o hello.wav"
    lines.append(f'Next: voicemill say "Hello there." {options}')
    return "\n".join(lines)


def _evaluation_lines(evaluation: Evaluation, folder: Path) -> list[str]:
    scores = evaluation.scores
    return [
        f"Evaluation: {fmean(own.wer for own in scores):.1f}% word errors, likeness "
        f"{fmean(own.likeness for own in scores):.2f}. Scores and samples are in {folder}.",
        *(f"  The voice of {own.speaker} is {', and '.join(own.faults)}." for own in scores if own.faults),
    ]


def _corpus_lines(project: Project, corpus: Corpus) -> list[str]:
    selected = [verdict.speaker for verdict in corpus.verdicts if verdict.selected]
    minutes = sum(utterance.clip.seconds for utterance in corpus.utterances) / 60
    lines = [
        f"Speakers: {len(selected)} of {len(corpus.verdicts)} selected ({some(selected, 12)}).",
        f"Kept: {minutes:.1f} minutes in {count(len(corpus.utterances), 'clip')}.",
    ]
    if project.inventory.mixed:
        lines.append(_found_line(project))
        if not project.inventory.speakers and len(project.names) == 1:
            lines.append(f"  {ONE_PERSON}")
    clips = defaultdict(list)
    for utterance in corpus.utterances:
        clips[utterance.speaker].append(utterance.clip)
    for speaker in selected:
        if text := remark(clips[speaker]):
            lines.append(f"  {speaker} has {text}.")
    for verdict in corpus.verdicts:
        if verdict.speaker in project.settings.select.include and not verdict.selected:
            lines.append(f"  {verdict.speaker} is in select.include, but was not selected: {verdict.reason}.")
    now = {number: f", now called {name}" for number, name in project.speakers.renamed.items()}
    ids = load_ids(project.results)
    if left := [f"{name} (id {n}{now.get(name, '')})" for name, n in ids.items() if name not in selected]:
        lines.append(f"Left the selection: {', '.join(left)}.")
    causes = Counter(row.cause for rows in corpus.rejected.values() for row in rows if row.start is None)
    details = (
        f" ({', '.join(f'{cause}: {number}' for cause, number in causes.most_common())})" if causes else ""
    )
    if shared := _in_several_folders(project, corpus):
        lines.append(f"Check whose voice these hold; each is used under several speakers: {some(shared, 5)}.")
    if corrections := project.corrections.rows:
        lines.append(f"Corrections: {len(corrections)}, from {some(project.corrections.files, 3)}.")
    if unread := project.corrections.unread:
        lines.append(
            f"Not read as corrections, since their names are not the expected ones: {some(unread, 3)}."
        )
    lines += project.inventory.remarks()
    lines += summary_lines(corpus, project.results / "corpus/mismatches.tsv")
    lines.append(f"Rejected: {count(causes.total(), 'file')}{details}.")
    lines.append(f"Tables: utterances.tsv, speakers.tsv and rejected.tsv in {project.results / 'corpus'}.")
    return lines


def _found_line(project: Project) -> str:
    people = [project.speakers.found(folder) for folder in project.names]
    recordings = count(len({part.recording for person in people for part in person.parts}), "recording")
    found = [folder for folder, person in zip(project.names, people, strict=True) if person.parts]
    joined = [project.names[folder] for folder in found if folder in project.speakers.folders]
    also = f", among them {some(joined, 5)}" if joined else ""
    return (
        (
            f"Found: {count(len(found), 'speaker')} in {recordings} with several people{also}. "
            "Hear and name them in the report, and use a voice only with its owner's consent."
        )
        if found
        else "Found: nobody in the files outside the speakers' folders."
    )


def _in_several_folders(project: Project, corpus: Corpus) -> list[str]:
    """An interview can rightly be filed under both people, so such copies are only pointed out."""
    used = {utterance.clip.recording for utterance in corpus.utterances}
    sources = [
        s for own in project.batches.values() for batch in own.values() for s in batch if s.name in used
    ]
    copies = Counter(source.digest for source in sources)
    return [source.name for source in sources if copies[source.digest] > 1]
