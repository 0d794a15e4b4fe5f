"""Calls the functions of <randd/sample.h> from Python, as any compiler has built them."""
