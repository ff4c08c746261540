"""What does one correction of a linked text come to, in examples and rules, and how is it undone?"""
