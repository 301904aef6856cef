"""Item logs and recommendations: reading a log, its counts, ranking, and next-item scores."""
