"""What any trainer needs: seeds, limits, a curriculum, a warm start and held-out evaluation."""
