"""What the service shows of the texts that were linked: the archive, and counts for Prometheus."""
