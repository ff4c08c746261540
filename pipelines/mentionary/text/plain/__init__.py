"""What does a reader see in a text? Markup and typography are taken out, and offsets are kept track of."""
