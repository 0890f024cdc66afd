"""What sets two products apart. Each rule gives its own reason."""
