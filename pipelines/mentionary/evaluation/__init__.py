"""Gold files in their several formats, and scoring a linker against them."""
