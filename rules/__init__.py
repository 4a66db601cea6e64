"""The built-in rules. Each file is one rule, named as its configuration key."""
