# Partitions, the account and which jobs are sent are set under `slurm` in the project's config.yaml.
# profiles/default overrides any key that it shares with this file.
executor: slurm
jobs: 50                           # at once, in Slurm and on this host together
latency-wait: 90                   # NFS can hide a new file for a minute
seconds-between-status-checks: 15
slurm-status-command: squeue

# At most this many cores for one Slurm job, and for all jobs on this host, which is often shared.
max-threads: 8
resources: {cpus: 8}
set-resource-scopes: {cpus: local}

# With slurm.send: all, one Slurm job takes this many recordings or speakers.
group-components: {recordings: 32, speakers: 16, voiceprints: 16, transcripts: 8}
