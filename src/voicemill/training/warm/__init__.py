"""The warm recipe: new speakers for a Piper voice that already speaks English."""
