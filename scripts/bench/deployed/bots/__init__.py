"""Each bot's feature with its flaw, beside a file of its words, its data and its proof."""
