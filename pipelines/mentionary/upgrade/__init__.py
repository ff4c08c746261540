"""What did earlier releases store? Only this package knows an old format, and hands it on as today's."""
