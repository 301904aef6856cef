"""From an encoded corpus to a model: chunks of work, the threads that train them, and the run."""
