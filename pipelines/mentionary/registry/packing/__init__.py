"""What of the registry is also kept in files, so that a release opens quickly?"""
