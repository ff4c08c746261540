"""What does the dump say? These modules hold its pages as tokens and links, and resolve its titles."""
