"""What users ask of a catalogue, one file a job, each with its result type."""
