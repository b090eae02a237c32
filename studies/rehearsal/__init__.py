"""Simulated participants. `runner.start_rehearsal` and `runner.rehearse` are the ways in."""
