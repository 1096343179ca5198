"""Every experiment of Toombs (1997), chapters 4 to 7, beside the published figures."""
