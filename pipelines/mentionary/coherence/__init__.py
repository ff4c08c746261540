"""The entities of one text should fit together. These modules hold the link graph and the document model."""
