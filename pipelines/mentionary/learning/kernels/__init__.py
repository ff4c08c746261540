"""The inner loops of fitting and applying models, compiled."""
