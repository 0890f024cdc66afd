"""The routes. Each parses a request, calls the library and formats the answer."""
