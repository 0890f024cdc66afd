"""What `train_scorer.py` learns from. The files here are invented and model-labelled."""
