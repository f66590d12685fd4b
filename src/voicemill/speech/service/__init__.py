"""The HTTP service that `voicemill serve` runs."""
