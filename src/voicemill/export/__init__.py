"""From a trained model to a voice folder."""
