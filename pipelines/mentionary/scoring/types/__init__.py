"""Is a name a person, an organisation or a place? These modules hold the seeds, the model and its step."""
