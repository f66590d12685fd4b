"""The backbone's weights, read out of a Piper voice's ONNX file."""

import re

import onnx
import torch
from onnx.numpy_helper import to_array

from voicemill.training.warm.backbone import CHANNELS, Backbone

_LAYER = r"enc_p\.encoder\.{}\.(\d)"
_SEPARABLE = {"convs_sep": 0, "norms_1": 2, "convs_1x1": 5, "norms_2": 7}
# From Piper's names to ours. Each rule that matches is applied, in this order.
RENAMES = [
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^enc_p\.proj", "prior"),
    *(
        (_LAYER.format("attn_layers") + rf"\.{theirs}", rf"layers.\1.{ours}")
        for theirs, ours in [
            ("conv_q", "query"),
            ("conv_k", "key"),
            ("conv_v", "value"),
            ("conv_o", "out"),
            ("emb_rel_k", "near_keys"),
            ("emb_rel_v", "near_values"),
        ]
    ),
    (_LAYER.format("ffn_layers") + r"\.conv_1", r"layers.\1.widen"),
    (_LAYER.format("ffn_layers") + r"\.conv_2", r"layers.\1.narrow"),
    (_LAYER.format("norm_layers_1"), r"layers.\1.first_norm"),
    (_LAYER.format("norm_layers_2"), r"layers.\1.second_norm"),
    (r"^dp\.convs", "dp.dds"),
    (r"^(dp\.flows\.\d)\.convs", r"\1.dds_conv"),
    *((rf"\.{part}\.(\d)", rf".convs.\1.{place}") for part, place in _SEPARABLE.items()),
    (r"(flows\.\d)\.pre", r"\1.input_conv"),
    (r"(flows\.\d)\.post", r"\1.proj"),
    (r"^dp\.", "durations."),
    (r"enc\.in_layers\.(\d)", r"encoder.conv_layers.\1.conv"),
    (r"enc\.res_skip_layers\.(\d)", r"encoder.conv_layers.\1.conv1x1_out"),
]


def load_backbone(graph: onnx.GraphProto) -> Backbone:
    """Raises ValueError if the graph is not a VITS of the backbone's sizes."""
    backbone, found = Backbone(), _named_weights(graph)
    weights = {}
    for name, blank in backbone.state_dict().items():
        if name not in found:
            raise ValueError(f"it has no weights for {name}")
        values = found[name]
        if re.search(r"conv_layers\.3\.conv1x1_out", name):
            # ESPnet's last WaveNet layer has a residual output too, which nothing reads.
            values = torch.cat([torch.zeros_like(values), values])
        if re.fullmatch(r"flow\.flows\.\d\.proj\.weight", name):
            values = 2 * values  # ESPnet halves the sum of the four skips
        if values.numel() != blank.numel():
            raise ValueError(f"its {name} has the shape {tuple(values.shape)}, not {tuple(blank.shape)}")
        weights[name] = values.reshape(blank.shape)
    backbone.load_state_dict(weights)
    return backbone.eval()


def _named_weights(graph: onnx.GraphProto) -> dict[str, torch.Tensor]:
    """The exporter lost some names. Those weights are known by the nodes that read them."""
    stored = {tensor.name: torch.tensor(to_array(tensor)) for tensor in graph.initializer}
    named = dict(stored)
    for node in graph.node:
        if node.op_type == "Conv" and len(node.input) == 3 and node.input[1] in stored:
            named[node.input[2].removesuffix("bias") + "weight"] = stored[node.input[1]]
        elif node.op_type == "Exp" and node.input[0] in stored:
            named["dp.flows.0.logs"] = -stored[node.input[0]]
        elif node.op_type == "Gather" and node.input[1] == "input" and node.input[0] in stored:
            named["embedding.weight"] = stored[node.input[0]]
    if (table := named.get("embedding.weight")) is not None and table.shape[1] != CHANNELS:
        raise ValueError(f"it has {table.shape[1]} channels, not {CHANNELS}, as x_low voices do")
    renamed = {}
    for name, values in named.items():
        for pattern, replacement in RENAMES:
            name = re.sub(pattern, replacement, name)
        renamed[name] = values
    return renamed
