"""Which releases are there? Only this package knows SQL; rows leave it as the plain objects of `rows`."""
