"""Finding the newest complete dump on a mirror, and downloading it, resumably."""
