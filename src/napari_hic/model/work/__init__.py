"""A piece of work: its maps and results, which belongs to which, and what each is called."""
