"""An example project that makes its own recordings."""
