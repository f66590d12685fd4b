"""Speaking with a voice folder. Imports neither torch nor ESPnet."""
