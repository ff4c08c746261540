"""Changing one mention at a time: users' examples, retraining, rolling back and showing."""
