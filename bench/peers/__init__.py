"""Tuned alternatives to evocp, which the benchmark compares it with."""
