"""The network types and every method: arrays in, frozen results out."""
