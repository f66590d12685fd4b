"""From the corpus to a trained ESPnet model."""
