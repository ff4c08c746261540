"""What has changed in a wiki since its dump?"""
