"""Test a rule with no server: plain subjects, one fake `Context`, and the engine's own checks."""
