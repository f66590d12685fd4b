# What the exported config.yaml holds beside the corpus's own values: the sizes and rates with which VITS2
# trains on VCTK.
train:
  seed: 1234
  epochs: 10000
  batch_size: 64
  segment_size: 8192
  fp16_run: true
  learning_rate: 2.0e-4
  lr_decay: 0.999875
  betas: [0.8, 0.99]
  eps: 1.0e-9
  c_mel: 45
  c_kl_text: 0
  c_kl_dur: 2
  c_kl_audio: 0.05
  log_interval: 200
  eval_interval: 1000

data:
  cleaned_text: true
  text_cleaners: [phonemize_text, add_spaces, tokenize_text, add_bos_eos]
  use_mel: true
  f_min: 0
  f_max: null
  bits_per_sample: 16

model:
  hidden_channels: 192
  inter_channels: 192
  filter_channels: 768
  n_layers: 6
  n_heads: 2
  kernel_size: 3
  p_dropout: 0.1
  n_layers_q: 12
  n_flows: 8
  use_transformer_flow: false
  mas_noise_scale: 0.01
  mas_noise_scale_decay: 2.0e-6
  upsample_initial_channel: 512
  upsample_rates: [8, 8, 2, 2]
  upsample_kernel_sizes: [16, 16, 4, 4]
  resblock: "1"
  resblock_kernel_sizes: [3, 7, 11]
  resblock_dilation_sizes: [[1, 3, 5], [1, 3, 5], [1, 3, 5]]
  use_spectral_norm: false
  gin_channels: 256
  speaker_cond_layer: 3
