"""Controllers and robots in other programs or on other machines: both ends of the wire protocol."""
