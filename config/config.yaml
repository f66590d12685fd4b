# Voicemill's settings, with their defaults. Keep only the keys that you change, if you like.
# Paths are relative to the folder that you run in.

version: 1                   # the version of this file's format

recordings: recordings       # holds <speaker>/**/<audio or video>, episodes and datasets, or is a manifest;
                             # never written to
mixed: []                    # folders in it that hold episodes with several people, not one speaker
results: results             # the folder that Voicemill writes
corrections: corrections.tsv # yours, if there is one; the files that the report saves go beside it
language: en                 # only English so far
sample_rate: 22050           # the rate of the corpus and the voice, in Hz: 22050 or 24000

clean:                       # how each recording is filtered and levelled
  highpass_hz: 50            # rumble below this is removed
  lowpass_hz: 10000          # hiss above this is removed
  loudness_lufs: -23         # one gain brings each recording to this loudness
  denoise: false             # true removes steady noise, but leaves metallic artefacts for the model to learn

segment:                     # how recordings are cut into clips
  min_seconds: 2             # the shortest clip
  max_seconds: 12            # the longest clip; at least 1 more than min_seconds

diarize:                     # for recordings with several people
  overlap_model: onnx-community/pyannote-segmentation-3.0   # hub name or .onnx file; null skips that check

select:                      # which speakers are in the voice, and how much of each
  count: 50                  # speakers in the voice, or "all"
  seconds_per_speaker: 120   # how much of each speaker's cleanest speech is kept, or "all"
  min_seconds: 60            # an eligible speaker has this much, or seconds_per_speaker if that is less
  min_utterances: 20         # an eligible speaker has this many clips
  min_voiced_ratio: 0.45     # an eligible speaker voices this share of the speech; pauses do not count
  order: lowest              # which median pitches win: lowest, highest, or spread (over the range)
  min_f0_hz: null            # the lowest median pitch allowed; null is any
  max_f0_hz: null            # the highest median pitch allowed; null is any
  include: []                # selected first, whatever their pitch and however few their clips
  exclude: []                # never selected

transcribe:                  # how clips get their text
  model: openai/whisper-small   # hub name or folder, in Transformers' or CTranslate2's format

text:                        # how text is read, in training and in speaking
  spell_numbers: true        # false leaves digits in the text, for eSpeak to read
  pronunciations: {}         # how to say names, in training and speaking: {Nguyen: win, SQL: sequel}

split:                       # which clips are held out of training
  seed: 0                    # another number holds out other clips
  validation_share: 0.05     # the share of each speaker's clips that is held out

train:                       # how the voice is trained
  recipe: warm               # warm takes minutes on a CPU; espnet, the stock VITS, needs days on a GPU
  base: null                 # warm: a Piper voice's name or .onnx file (null is en_US-john-medium), or a
                             # voice folder. espnet: an ESPnet checkpoint (null is from scratch)
  afresh: false              # true starts from the base even after a small change to the corpus
  max_minutes: 120           # the limit on training steps, summed over resumes; warm ends sooner once it
                             # stops improving
  batch_size: auto           # auto, or a number: of one-second crops for warm, of clips for espnet
  processes: auto            # they share each batch; auto is one for each GPU with espnet, and else 1
  precision: auto            # auto is bfloat16 where the device has instructions for it; or float32
  espnet_config: null        # a YAML file of ESPnet options, laid over the recipe

vits2:                       # for the target vits2
  vocabulary: null           # a vocab.txt to keep to, such as a checkpoint's; null builds one

slurm:                       # for --profile slurm
  send: train                # what goes to the cluster: train, or all for the corpus's
                             # heavy jobs, export and evaluation too
  gpus: 1                    # for training, on one node; 0 trains on CPUs. By default only espnet uses several
  gpu_partition: null        # null is the default partition if it has GPUs, or else the only one that has
  cpu_partition: null        # for jobs without a GPU; null is the default partition
  account: null              # null is your default account
  job_minutes: 240           # the most for one training job, and never more than its partition allows;
                             # the next job carries on

vast:                        # for --profile vast, which trains on a GPU rented from Vast.ai
  max_dollars: null          # the cap on one training run, over all its hosts and reruns; must be set
  max_dollars_per_hour: 0.6  # the highest price of an offer, with its disk
  min_gpu_gb: 12             # the least GPU memory
  min_reliability: 0.98      # the least score that Vast.ai gives the machine
  verified: true             # only hosts that Vast.ai has verified
  disk_gb: 40                # the disk to rent
  # a Docker image with uv, rsync, curl, flock, bash, Python 3.12 with its headers, and a C++ compiler
  image: vastai/base-image:stock-ubuntu24.04-py312-2026-08-21
  ssh_user: root             # the user that the image runs as
  snapshot_minutes: 2        # how often the work comes home
  heartbeat_minutes: 15      # a host that hears nothing from here for so long destroys itself
  boot_minutes: 15           # a host that is not ready by then is replaced

# Overrides of clean, segment and transcribe for single speakers, such as
#   ann: {segment: {max_seconds: 8}}
speakers: {}
