"""What are the words of a text? Training and linking share these tokens, keys and contexts."""
