"""One forward pass over a function: what each name is, what each value may be, and what holds where it is used."""
