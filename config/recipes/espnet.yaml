# ESPnet2's multi-speaker VITS, with the sizes and optimisers of the VITS paper.
# Keys that are not here have ESPnet's defaults. Voicemill adds the sample rate, the number of
# speakers, the data and the batch size.
tts: vits
tts_conf:
  generator_params:
    global_channels: 256
    text_encoder_positionwise_conv_kernel_size: 3
    # The conformer's convolution holds batch norm, which fares badly in small batches.
    use_conformer_conv_in_text_encoder: false
  mel_loss_params: {n_fft: 1024, hop_length: 256, n_mels: 80, fmin: 0, log_base: null}

feats_extract: linear_spectrogram
feats_extract_conf: {n_fft: 1024, hop_length: 256}
normalize: null

optim: adamw
optim_conf: &adamw {lr: 2.0e-4, betas: [0.8, 0.99], eps: 1.0e-9, weight_decay: 0.0, fused: true}
scheduler: exponentiallr
scheduler_conf: &decay {gamma: 0.999875}
optim2: adamw
optim2_conf: *adamw
scheduler2: exponentiallr
scheduler2_conf: *decay
grad_clip: -1

seed: 0
cudnn_deterministic: false
