"""Reading legal prose: words, sentences, case names and citations."""
