"""How good is a release? These modules read gold files in several formats, and score a linker on them."""
