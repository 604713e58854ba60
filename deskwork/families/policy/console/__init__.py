"""What the console shows of this family: its screen, its forms and its recorded audit."""
