"""Compiles an op set into an importable package with the system's C++ compiler."""
