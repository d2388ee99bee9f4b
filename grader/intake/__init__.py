"""From files as they arrive to one readable submission per student."""
