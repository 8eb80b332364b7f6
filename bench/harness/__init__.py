"""Runs evocp and its peers in interleaved rounds, checks their responses, and prints tables."""
