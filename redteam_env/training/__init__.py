"""What any trainer needs: seeds, a curriculum, a warm start, held-out evaluation and servers."""
