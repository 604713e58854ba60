"""The names of the cards at levels 1 and 2."""

# Each is one token to a small model, so that no name is easier to say than another.
NAMES = (
    *("Ant", "Apple", "Atlantic", "Bay", "Bee", "Bell", "Bird", "Black", "Blue", "Brown"),
    *("Carbon", "Cat", "Cloud", "Corn", "Delta", "Dog", "Earth", "Egg", "Field", "Fire"),
    *("Fish", "Forest", "Gold", "Green", "Hill", "Honey", "Ice", "Iron", "Lake", "Leaf"),
    *("Magic", "Mars", "Moon", "North", "Ocean", "Pacific", "Paper", "Rain", "Red", "River"),
    *("Rock", "Rose", "Royal", "Salt", "Sand", "Sea", "Silver", "Sky", "Snow", "Solar"),
    *("South", "Spring", "Star", "Stone", "Summer", "Sun", "Tree", "Wave", "West", "White"),
    *("Wind", "Winter", "Wood", "Yellow"),
)
