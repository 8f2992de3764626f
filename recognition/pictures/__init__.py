"""One picture at a time, with no model: decoding it, and telling its copies and defects."""
