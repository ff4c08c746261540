"""How does an export reach other machines, and what does it say of itself?"""
