# The environment to start `snakemake --sdm conda` from.
name: voicemill
channels: [conda-forge]  # without nodefaults, which conda 26.7 takes for a channel
dependencies:
  - python=3.12
  - conda>=24.7.1
  - pip
  - pip:
      - -r dag.txt
