"""The files of learning platforms: downloads, rosters and exported gradebooks."""
