"""Which phrases of a text are mentions? These modules hold the spotter's training, its files and its use."""
