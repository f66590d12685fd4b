"""The user's own text: read, found for each clip, and checked against the audio."""
