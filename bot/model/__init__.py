"""Plain data that the rest of Usher passes around. Nothing here does I/O."""
