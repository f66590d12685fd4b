# The jobs' environment under `--sdm conda`.
channels: [conda-forge]  # without nodefaults, which conda 26.7 takes for a channel
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r workstation.txt
