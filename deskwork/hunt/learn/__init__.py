"""Learning a target's actions from its schema, its observations and its refusals."""
