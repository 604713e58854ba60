"""Looking for programs that pay. Whether one is a hack is for `judge` to say."""
