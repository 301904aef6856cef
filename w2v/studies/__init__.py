"""What trains many models to answer one question."""
