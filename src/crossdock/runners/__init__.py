"""How a target's program is started on a CPU model."""
