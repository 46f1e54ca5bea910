"""What users can ask for, from the command line and from Python alike."""
