"""The welfare costs of noise: DDoR, AWC and RWC."""
