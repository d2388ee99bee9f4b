"""Reads one student's folders and archives, within fixed limits."""
