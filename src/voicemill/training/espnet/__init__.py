"""The espnet recipe: ESPnet's multi-speaker VITS, with a quicker step."""
