"""The ml command beside its peers: two threads each, on the same numbers, in one run."""
