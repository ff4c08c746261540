"""What does a reader see in a text? These modules take markup and typography out, and keep track of offsets."""
