"""Tables as people save them: where the header is, how the cells are parted, and what a cell says."""
