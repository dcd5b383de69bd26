"""Finds the changes between two versions of an op set that would break its users."""
