"""The opforge generator: schema files in; C++, Python and reference pages out."""
