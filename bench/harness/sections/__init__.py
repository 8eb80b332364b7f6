"""One module for each section name that `bench/run` accepts."""
