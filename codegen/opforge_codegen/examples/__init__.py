"""Runs the examples of a schema against the compiled op set."""
