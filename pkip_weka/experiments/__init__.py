"""Protocols, sweeps and cross-checks."""
