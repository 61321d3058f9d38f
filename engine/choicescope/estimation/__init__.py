"""Maximum likelihood for many fits at once, and resampling."""
