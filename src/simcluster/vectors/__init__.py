"""Word vectors, the GloVe fit, title vectors and the TF-IDF baseline."""
