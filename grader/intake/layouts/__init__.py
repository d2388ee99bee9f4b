"""How each platform names the files in its download."""
