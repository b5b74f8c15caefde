"""One module per corpus, the built-in example, and recognising what a source is."""
