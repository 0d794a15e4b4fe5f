"""Released bytes, as hashes of seeded requests and series of cursor calls.

What these modules generate is as frozen as oracle.tsv: a new entry adds groups, and changes none.
So they use only integers and correctly rounded arithmetic, and no random generator but their own.
"""
