"""Runs the checks against a submission and decides its marks. Student code never runs here."""
