"""Writes marks and feedback into the files that platforms take back."""
