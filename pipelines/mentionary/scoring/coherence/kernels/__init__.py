"""These compiled loops serve the document model."""
