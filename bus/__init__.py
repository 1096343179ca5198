"""Records, links and file formats that every process shares."""
