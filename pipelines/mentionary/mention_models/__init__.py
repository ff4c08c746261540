"""Every ambiguous mention has a model of its own. These modules train, store and apply them."""
