"""What the rules for bug reports share: reading one, conditions on it, and answering in its language."""
