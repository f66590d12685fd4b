version: 1
recordings: recordings
results: results
corrections: corrections.tsv
language: en
sample_rate: 22050
clean:
  highpass_hz: 50
  lowpass_hz: 10000
  loudness_lufs: -23
  denoise: false
segment:
  min_seconds: 2
  max_seconds: 12
select:
  count: 50
  seconds_per_speaker: 120
  min_seconds: 60
  min_utterances: 20
  min_voiced_ratio: 0.45
  order: lowest
  min_f0_hz: null
  max_f0_hz: null
  include: []
  exclude: []
transcribe:
  model: openai/whisper-small
text:
  spell_numbers: true
  pronunciations: {}
split:
  seed: 0
  validation_share: 0.05
train:
  recipe: warm
  base: null
  afresh: false
  max_minutes: 120
  batch_size: auto
  processes: auto
  precision: auto
  espnet_config: null
vits2:
  vocabulary: null
slurm:
  send: train
  gpus: 1
  gpu_partition: null
  cpu_partition: null
  account: null
  job_minutes: 240
vast:
  max_dollars: null
  max_dollars_per_hour: 0.6
  min_gpu_gb: 12
  min_reliability: 0.98
  verified: true
  disk_gb: 40
  image: vastai/base-image:stock-ubuntu24.04-py312-2026-08-21
  ssh_user: root
  snapshot_minutes: 2
  heartbeat_minutes: 15
  boot_minutes: 15
speakers: {}
