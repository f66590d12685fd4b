import sys

from snakemake.utils import min_version

# With --sdm conda, a checkout runs without being installed.
sys.path.append(f"{workflow.basedir}/src")

from voicemill.corpus.records import WORK_FORMAT
from voicemill.slurm.placement import place_rules
from voicemill.training.layout import DATA_FILES
from voicemill.workflow import console, deployment, hooks
from voicemill.workflow.needs import Needs
from voicemill.workflow.project import as_json
from voicemill.workflow.rounds import Rounds
from voicemill.workflow.runner import COMMAND
from voicemill.workflow.speakers import MIXED_FOLDER, UNKNOWN

min_version("9.27")

console.thin_out(workflow)
project = hooks.open_project(workflow)
settings = project.settings
rounds = Rounds(project, checkpoints)
needs = Needs(project)

# COMMAND reads these four.
PYTHON = deployment.python(workflow)
SCRIPTS = f"{workflow.basedir}/scripts"
RECORDINGS = project.inventory.root
RESULTS = settings.results

WORK = project.work
LOGS = RESULTS / "logs"


wildcard_constraints:
    speaker="[a-z0-9_-]+",
    batch="[a-z0-9]+",
    model="[a-f0-9]+",
    round="[1-9][0-9]*",


include: "rules/models.smk"
include: "rules/recordings.smk"
include: "rules/people.smk"
include: "rules/speakers.smk"
include: "rules/corpus.smk"
include: "rules/training.smk"
include: "rules/report.smk"


# The targets name every file on the way. Snakemake removes a stale output when its job starts, and
# if that job then fails, it would take the older files after it to be up to date.
CORPUS = [
    hooks.disk_check(project, workflow),
    project.intermediates,
    *FOUND,
    rounds.of_everyone("ranking.json", "pitch.json"),
    rounds.uncorrected,
    rounds.to_gather,
    rounds.wav_folders,
    *rules.select_speakers.output,
    *rules.gather.output,
    *rules.text.output,
    *rules.tables.output,
    *rules.data_folder.output,
]


rule corpus:
    input:
        *CORPUS,
    localrule: True


rule report:
    input:
        *CORPUS,
        rules.report_corpus.output,
    localrule: True


rule voice:
    input:
        *CORPUS,
        BASE,
        rules.key_check.output,
        rules.train.output,
        rules.export.output,
        rules.evaluate.output,
        rules.report_corpus.output,
        rules.report_voice.output,
    default_target: True
    localrule: True


include: "rules/exports.smk"


deployment.deploy_rules(workflow)
place_rules(workflow, settings)


onstart:
    deployment.require_packages(workflow)
    hooks.start()


onerror:
    hooks.fail(project)


onsuccess:
    hooks.finish(project, workflow)
