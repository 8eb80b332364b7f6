"""Each module times evocp and a peer on the same work, for the section `peers`."""
