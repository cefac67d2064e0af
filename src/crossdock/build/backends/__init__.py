"""Ways to turn a row's source into wheels, an sdist or an installed tree."""
