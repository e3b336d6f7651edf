"""Whether networks look like biology: their shape, their edges and their hubs."""
