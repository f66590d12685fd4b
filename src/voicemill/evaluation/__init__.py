"""How well the exported voice speaks."""
