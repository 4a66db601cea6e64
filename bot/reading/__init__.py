"""Pure readers: text in, facts out. Nothing here does I/O."""
