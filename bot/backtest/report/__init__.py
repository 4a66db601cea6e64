"""What a replay did, as people want to read it."""
