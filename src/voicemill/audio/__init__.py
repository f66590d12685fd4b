"""Building blocks for sound."""
