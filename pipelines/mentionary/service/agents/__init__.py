"""Language-model agents reach the linker by the Model Context Protocol, over standard input or HTTP."""
