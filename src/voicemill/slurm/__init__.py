"""Running the workflow's jobs on a Slurm cluster."""
