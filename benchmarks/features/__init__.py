"""The cost of every feature, on a small and a large input, from Python and from a shell."""
