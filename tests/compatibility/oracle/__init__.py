"""The bytes of release 1.0.0, as hashes of seeded requests and series of cursor calls.

What these modules generate is as frozen as oracle.tsv: a new entry adds groups, and changes none.
So they use only integers and correctly rounded arithmetic, and no random generator but their own.
"""
