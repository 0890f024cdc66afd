"""One file a command. Each parses, calls `Index` and formats, and imports the library only when run."""
