"""The part of the base that knows English: VITS's text encoder, duration predictor and flow. It is frozen."""

import torch
from espnet2.gan_tts.vits.duration_predictor import StochasticDurationPredictor
from espnet2.gan_tts.vits.residual_coupling import ResidualAffineCouplingBlock
from torch import Tensor, nn

# The sizes of Piper's low, medium and high voices, which differ only in their decoders.
TOKENS = 256
CHANNELS = 192
HEADS = 2
REACH = 4  # of the relative positions, in tokens


class EncoderLayer(nn.Module):
    """A Transformer layer with Shaw's relative positions. ESPnet's has Transformer-XL's, which do not fit."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(CHANNELS, CHANNELS) for _ in range(4))
        self.near_keys = nn.Parameter(torch.zeros(2 * REACH + 1, CHANNELS // HEADS))
        self.near_values = nn.Parameter(torch.zeros(2 * REACH + 1, CHANNELS // HEADS))
        self.widen = nn.Conv1d(CHANNELS, 4 * CHANNELS, 3, padding=1)
        self.narrow = nn.Conv1d(4 * CHANNELS, CHANNELS, 3, padding=1)
        self.first_norm, self.second_norm = nn.LayerNorm(CHANNELS), nn.LayerNorm(CHANNELS)

    def forward(self, x: Tensor, near: Tensor) -> Tensor:
        """(T_text, C), and (T_text, T_text, offsets) with ones where a key is at that offset from a query."""
        query, key, value = (
            part(x).reshape(-1, HEADS, CHANNELS // HEADS).transpose(0, 1)
            for part in (self.query, self.key, self.value)
        )
        by_offset = (query @ self.near_keys.T).transpose(0, 1) @ near.transpose(1, 2)
        scores = query @ key.transpose(1, 2) + by_offset.transpose(0, 1)
        weights = (scores * (CHANNELS // HEADS) ** -0.5).softmax(-1)
        heard = (weights @ value).transpose(0, 1) + weights.transpose(0, 1) @ near @ self.near_values
        x = self.first_norm(x + self.out(heard.reshape(-1, CHANNELS)))
        return self.second_norm(x + self.narrow(self.widen(x.T[None]).relu())[0].T)


class Backbone(nn.Module):
    """Takes one sentence at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(TOKENS, CHANNELS)
        self.layers = nn.ModuleList(EncoderLayer() for _ in range(6))
        self.prior = nn.Linear(CHANNELS, 2 * CHANNELS)
        self.durations = StochasticDurationPredictor(CHANNELS, dropout_rate=0.0)
        # Only training the predictor needs these, so Piper's files do not have them.
        for name in ("post_pre", "post_dds", "post_proj", "post_flows"):
            delattr(self.durations, name)
        self.durations.flows[1] = nn.Identity()
        self.flow = ResidualAffineCouplingBlock(CHANNELS, CHANNELS, use_weight_norm=False)
        self.requires_grad_(False)

    def encode(self, tokens: Tensor, duration_noise: Tensor | float) -> tuple[Tensor, Tensor]:
        """(T_text,) -> each token's prior mean and log scale (T_text, 2C), and its frames (T_text,)."""
        place = torch.ones_like(tokens).cumsum(0)
        offsets = torch.arange(-REACH, REACH + 1, device=tokens.device)
        near = ((place[None] - place[:, None])[..., None] == offsets).float()
        x = self.embedding(tokens) * CHANNELS**0.5
        for layer in self.layers:
            x = layer(x, near)
        hidden = x.T[None]
        mask = torch.ones_like(hidden[:, :1])
        frames = self.durations(hidden, mask, inverse=True, noise_scale=duration_noise).exp()
        return self.prior(x), frames[0, 0]

    def latents(self, prior: Tensor, frames: Tensor, noise: Tensor | float) -> Tensor:
        """What the base's decoder would be given: (T_feats, C). Like VITS, it rounds the frames up."""
        ends = frames.ceil().clamp(min=1).long().cumsum(0)
        token = (torch.arange(ends[-1], device=ends.device)[:, None] >= ends).sum(1)  # type: ignore[call-overload]
        mean, log_scale = prior[token].T[None].split(CHANNELS, dim=1)
        sample = mean + torch.randn_like(mean) * log_scale.exp() * noise
        return self.flow(sample, torch.ones_like(sample[:, :1]), inverse=True)[0].T
