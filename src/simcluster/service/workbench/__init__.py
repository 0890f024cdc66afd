"""What lets several people clean one catalogue at once, without waiting for a whole `dedupe`."""
