"""Finishing a run: the gate, swapping the files in, and telling others."""
