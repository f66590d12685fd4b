"""Remove what was made from recordings that are gone, and the clips of speakers who left."""

from collections.abc import Iterable

from voicemill.corpus.inventory import slug
from voicemill.files import remove
from voicemill.workflow.project import Project


def prune(project: Project, selected: Iterable[str]) -> None:
    wanted = {
        project.work / "whisper": set(project.whisper_models.values()),
        project.work / "speakers": set(project.names),
        project.work / "corrected": set(filter(project.corrections.of_clips, project.names)),
        project.work / "recordings": set(project.batches),
        project.work / "voiceprints": set(project.speakers.folders if project.inventory.mixed else ()),
        **{project.work / "recordings" / folder: set(batches) for folder, batches in project.batches.items()},
    }
    for parent, names in wanted.items():
        for path in list(parent.glob("*")):
            if path.name not in names:
                remove(path)
    if not project.inventory.mixed and project.speakers.table.exists():
        remove(project.results / "corpus" / "rttm")
        remove(project.speakers.table)
    # Users look into this folder, and may leave things there. Snakemake stamps the folders that it made.
    kept = set(map(slug, selected))
    for stamp in list(project.results.glob("corpus/wavs/*/.snakemake_timestamp")):
        if stamp.parent.name not in kept:
            remove(stamp.parent)
