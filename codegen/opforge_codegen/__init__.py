"""The opforge generator: schema files in; C++, Python and reference pages out."""

__version__ = "0.1.0"
