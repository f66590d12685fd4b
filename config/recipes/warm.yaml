# New speakers for a Piper voice. Voicemill adds the sample rate, the number of speakers, the data and
# the batch size.
tts_conf:
  channels: 256
  blocks: 6
  # A few minutes of speech are soon learned by heart. These two put that off.
  dropout: 0.2
  input_noise: 0.2

optim: adamw
optim_conf: {lr: 2.5e-3, betas: [0.9, 0.98], weight_decay: 0.2, fused: true}
scheduler: warmuplr
scheduler_conf: {warmup_steps: 200}
grad_clip: 1.0

seed: 0
