# Voicemill's settings, with their defaults. Keep only the keys that you change, if you like.
# Paths are relative to the folder that you run in.
version: 1

recordings: recordings       # holds <speaker>/**/<audio or video>, episodes and datasets, or is a manifest;
                             # never written to
mixed: []                    # folders in it that hold episodes with several people, not one speaker
results: results
corrections: corrections.tsv # yours, if there is one; the files that the report saves go beside it
language: en
sample_rate: 22050           # or 24000

clean:
  highpass_hz: 50
  lowpass_hz: 10000
  loudness_lufs: -23
  denoise: false             # it leaves metallic artefacts that the model would learn

segment:
  min_seconds: 2
  max_seconds: 12

diarize:                     # for recordings with several people
  overlap_model: onnx-community/pyannote-segmentation-3.0   # hub name or .onnx file; null skips that check

select:
  count: 50                  # speakers in the voice, or "all"
  seconds_per_speaker: 120   # or "all"
  min_seconds: 60            # an eligible speaker has this much, or seconds_per_speaker if that is less
  min_utterances: 20
  min_voiced_ratio: 0.45     # voiced share of the speech; pauses do not count
  order: lowest              # which median pitches win: lowest, highest, or spread (over the range)
  min_f0_hz: null            # allowed range of the median pitch
  max_f0_hz: null
  include: []                # selected first, whatever their pitch and however few their clips
  exclude: []                # never selected

transcribe:
  model: openai/whisper-small   # hub name or folder, in Transformers' or CTranslate2's format

text:
  spell_numbers: true        # false leaves digits in the text, for eSpeak to read
  pronunciations: {}         # how to say names, in training and speaking: {Nguyen: win, SQL: sequel}

split:
  seed: 0
  validation_share: 0.05     # of each speaker's clips

train:
  recipe: warm               # minutes on a CPU; or espnet, the stock VITS, which needs days on a GPU
  base: null                 # warm: a Piper voice's name or .onnx file (null is en_US-john-medium), or a
                             # voice folder. espnet: an ESPnet checkpoint (null is from scratch)
  afresh: false              # true starts from the base even after a small change to the corpus
  max_minutes: 120           # of training steps, summed over resumes; warm ends sooner once it stops improving
  batch_size: auto           # or a number: of one-second crops for warm, of clips for espnet
  processes: auto            # one for each GPU with espnet, and else 1; or a number, which share each batch
  precision: auto            # bfloat16 where the device has instructions for it; or float32
  espnet_config: null        # a YAML file of ESPnet options, laid over the recipe

vits2:
  vocabulary: null           # a vocab.txt to keep to, such as a checkpoint's; null builds one

slurm:                       # for --profile slurm
  send: train                # or all: the corpus's heavy jobs, export and evaluation too
  gpus: 1                    # for training, on one node; 0 trains on CPUs
  gpu_partition: null        # null is the default partition if it has GPUs, or else the only one that has
  cpu_partition: null        # for jobs without a GPU; null is the default partition
  account: null              # null is your default account
  job_minutes: 240           # the most for one training job; the next job carries on

vast:                        # for --profile vast, which trains on a GPU rented from Vast.ai
  max_dollars: null          # the cap on one training run, over all its hosts and reruns; must be set
  max_dollars_per_hour: 0.6
  min_gpu_gb: 12
  min_reliability: 0.98
  verified: true             # only hosts that Vast.ai has verified
  disk_gb: 40
  image: vastai/base-image:stock-ubuntu24.04-py312-2026-08-21
  ssh_user: root
  snapshot_minutes: 2        # how often the work comes home
  heartbeat_minutes: 15      # a host that hears nothing from here for so long destroys itself
  boot_minutes: 15           # a host that is not ready by then is replaced

# Overrides of clean, segment and transcribe for single speakers, such as
#   ann: {segment: {max_seconds: 8}}
speakers: {}
