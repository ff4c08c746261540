"""Is a name a person, an organisation or a place? The seeds, and the model that learns from them."""
