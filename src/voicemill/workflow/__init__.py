"""What the Snakefile, its scripts and the command line need in order to run the stages."""
