"""What did earlier releases store? Only this package knows an old format, and it stores each anew in today's.

Two were released: files 1 with revision 3 and schema 0003, and files 3 with revision 6 and schema 0006.
"""
