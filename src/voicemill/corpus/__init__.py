"""From recordings to transcribed clips of the selected speakers."""
