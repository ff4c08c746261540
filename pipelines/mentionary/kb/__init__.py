"""Which entities are there, and what are they called? `KnowledgeBase` answers for a base and its layers."""
