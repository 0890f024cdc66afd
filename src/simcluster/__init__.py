"""Search, deduplicate, match and cluster product titles with GloVe and FAISS."""
