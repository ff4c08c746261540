"""Which entities has a user listed? A catalogue is compiled to one file, which is a layer of the knowledge base."""
